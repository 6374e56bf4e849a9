import * as vscode from 'vscode';
import type { Model, ParleyApi } from '../../api.d.ts';
import type { AutomationHost } from '../../jobs/automation/host.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { optionsOf } from '../pick-agent.ts';
import { automationHost } from './host.ts';
import { taskProvider } from './tasks.ts';

type Calls = typeof import('../../jobs/automation/calls.ts');

/** Also registers `parley.run` and the task type, which are the same calls for those who write no extension. */
export function createApi(parley: Parley): ParleyApi {
  command(parley, 'parley.run', async (given?: unknown) =>
    (await import('./run-command.ts')).runCommand(parley, given),
  );
  parley.context.subscriptions.push(vscode.tasks.registerTaskProvider('parley', taskProvider(parley)));

  async function call<Result>(use: (calls: Calls, host: AutomationHost) => Promise<Result>): Promise<Result> {
    const calls = await import('../../jobs/automation/calls.ts');
    return use(calls, automationHost(parley)).catch(calls.rethrowCoded);
  }
  return {
    version: 1,
    run: (options) => call(({ run }, host) => run(host, options)),
    openSession: (options) => call(({ openSession }, host) => openSession(host, options)),
    review: (options) => call(({ review }, host) => review(host, options)),
    rescue: (options) => call(({ rescue }, host) => rescue(host, options)),
    agents: async () => parley.launcher.agents().map(({ allowedModels: _allowed, ...profile }) => profile),
    models: (agent) => call((_, host) => modelsOf(parley, host, agent)),
  };
}

async function modelsOf(parley: Parley, host: AutomationHost, agent?: string): Promise<Model[]> {
  const { agentNamed } = await import('../../jobs/automation/resolve.ts');
  const options = await optionsOf(parley, agentNamed(host, agent).id);
  const choices = options.find(({ category }) => category === 'model')?.choices ?? [];
  return choices.map(({ value, name, description }) => ({ id: value, name, description }));
}
