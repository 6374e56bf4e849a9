import * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import type { ReviewLoop } from '../../jobs/teammates/review-loop.ts';
import type { TeamServer } from '../../jobs/teammates/server.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';

export function registerTeammates(parley: Parley): void {
  const { sessions, context, log } = parley;
  const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('parley');
  let server: Promise<TeamServer> | undefined;

  sessions.hooks.push({
    async mcpServers(session) {
      if (session.setup.purpose !== 'chat' || !settings().get<unknown[]>('teammates')?.length) return [];
      server ??= import('./host.ts').then(({ startServer }) => startServer(parley));
      return (await server).serversFor(session);
    },
  });

  function watchTurns(chat: Session): void {
    let loop: Promise<ReviewLoop> | undefined;
    chat.on('turnEnded', (result) => {
      if (settings().get('reviewLoop.agent')) loop ??= import('./host.ts').then(({ loopFor }) => loopFor(parley, chat));
      void reporting(log, async () => (await loop)?.turnEnded(result));
    });
  }
  const chats = (): Session[] => sessions.all().filter(({ setup }) => setup.purpose === 'chat');
  chats().forEach(watchTurns);
  sessions.on('opened', (session) => session.setup.purpose === 'chat' && watchTurns(session));

  context.subscriptions.push(
    // An agent learns of its tools when its session opens.
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('parley.teammates')) for (const chat of chats()) void chat.dropStaleLaunch();
    }),
  );
}
