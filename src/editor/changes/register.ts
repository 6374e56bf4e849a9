import * as vscode from 'vscode';
import { changeSetsIn, worksInUserTree } from '../../jobs/checkpoints/thread-changes.ts';
import { messageOf } from '../../model/failure.ts';
import { queue } from '../../snapshots/queue.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { AtWork } from './at-work.ts';
import type { Changes } from './changes.ts';
import { RecentChanges } from './recent.ts';
import { SCHEME, storedFiles } from './stored-files.ts';

const WITH_TARGET = [
  'keepChange',
  'undoChange',
  'showChange',
  'nextChange',
  'keepFileChanges',
  'undoFileChanges',
  'redoChanges',
] as const;

const loaded = new WeakMap<Parley, Promise<Changes>>();
const recents = new WeakMap<Parley, RecentChanges>();

export function recentOf(parley: Parley): RecentChanges {
  if (!recents.has(parley)) recents.set(parley, new RecentChanges(parley.context.workspaceState));
  return recents.get(parley)!;
}

export function changesOf(parley: Parley): Promise<Changes> {
  if (!loaded.has(parley))
    loaded.set(
      parley,
      import('./changes.ts').then(({ Changes }) => new Changes(parley, recentOf(parley))),
    );
  return loaded.get(parley)!;
}

export function registerChanges(parley: Parley): void {
  const { context, sessions, chats, log } = parley;
  const changes = (): Promise<Changes> => changesOf(parley);
  const commands = (): Promise<typeof import('./commands.ts')> => import('./commands.ts');
  const logFailure = (error: unknown): void => log.warn(`Checkpoints: ${messageOf(error)}`);

  const atWork = new AtWork(context.workspaceState);
  const inOrder = queue();
  const catchUp = (): Promise<void> =>
    inOrder(async () => {
      if (atWork.cutShort.length === 0) return;
      await chats.restore();
      await atWork.catchUp((await changes()).checkpoints);
    });

  sessions.hooks.push({
    beforeTurn: async (session, turn) => (await changes()).checkpoints.beforeTurn(session, turn),
    afterTurn: async (session) => (await changes()).checkpoints.afterTurn(session),
  });
  sessions.on('opened', (session) => {
    if (!worksInUserTree(session)) return;
    if (session.setup.purpose !== 'job') atWork.watch(session);
    if (!vscode.workspace.isTrusted) return;
    changes()
      .then(({ checkpoints }) => checkpoints.prepare(session))
      .catch(logFailure);
  });
  const recent = recentOf(parley);
  const publish = (): unknown =>
    vscode.commands.executeCommand('setContext', 'parley.changeTags', recent.tags().join(' '));
  context.subscriptions.push(recent.onDidChange(publish));
  publish();
  if (recent.open().length > 0) changes().catch(logFailure);
  catchUp().catch(logFailure);

  chats.onAction('changes', async (chat, action) =>
    (await commands()).onChatAction(await changes(), chat.session, action),
  );
  chats.onAction('restore', async (chat, { at }) =>
    (await commands()).restoreBefore(await changes(), chat.session, at),
  );
  chats.on('shown', ({ session }) => {
    if (changeSetsIn(session.thread).length === 0) return;
    changes()
      .then(({ checkpoints }) => checkpoints.follow(session))
      .catch(logFailure);
  });
  command(parley, 'parley.restoreBefore', async (sessionId: string, at: number) => {
    const session = sessions.find(sessionId);
    return !session || (await commands()).restoreBefore(await changes(), session, at);
  });
  for (const name of ['showChanges', 'undoLastTurn', 'keepAllChanges'] as const) {
    command(parley, `parley.${name}`, async () => {
      // The last window may have been still closing when this one started.
      await catchUp();
      await (await commands())[name](await changes(), chats.current?.session);
    });
  }
  for (const name of WITH_TARGET) {
    command(parley, `parley.${name}`, async (target?: unknown) => (await commands())[name](await changes(), target));
  }
  const files = storedFiles(context.globalStorageUri.fsPath);
  context.subscriptions.push(
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isReadonly: true, isCaseSensitive: true }),
  );
}
