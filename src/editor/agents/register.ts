import * as vscode from 'vscode';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { CONSENTS } from './consent.ts';

/** A chat's remedy passes the agent's id, and retries if the command resolves to true. */
type AgentCommand = (parley: Parley, agent?: string) => Promise<unknown>;

const COMMANDS: Record<string, () => Promise<AgentCommand>> = {
  'parley.setUpVertex': async () => (await import('./vertex.ts')).setUpVertex,
  'parley.cloudLogin': async () => (await import('./cloud-login.ts')).cloudLogin,
  'parley.signIn': async () => (await import('./sign-in.ts')).signIn,
  'parley.signOut': async () => (await import('./sign-out.ts')).signOut,
  'parley.setSecret': async () => (await import('./keys.ts')).setSecret,
  'parley.doctor': async () => (await import('./doctor.ts')).showDoctor,
  'parley.smokeTest': async () => (await import('./smoke-test.ts')).smokeTest,
};

export function registerAgents(parley: Parley): void {
  const { context } = parley;
  for (const [id, load] of Object.entries(COMMANDS)) {
    command(parley, id, async (agent?: unknown) =>
      (await load())(parley, typeof agent === 'string' ? agent : undefined),
    );
  }
  command(parley, 'parley.forgetConsents', async () => {
    const { forgetInputs } = await import('./secrets.ts');
    await Promise.all([context.workspaceState.update(CONSENTS, undefined), forgetInputs(context)]);
    void vscode.window.showInformationMessage(
      'Parley will ask again before it uses this workspace’s agent config and MCP servers.',
    );
  });
  context.subscriptions.push(
    vscode.window.registerTerminalProfileProvider('parley.vertexTerminal', {
      provideTerminalProfile: async () => (await import('./vertex-terminal.ts')).vertexTerminal(parley),
    }),
  );
}
