// Choosing a chat's agent, and that agent's options.
import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { handover } from '../../model/transcript.ts';
import type { Parley } from '../parley.ts';
import { pickAgent, pickChoice } from '../pick-agent.ts';
import { rememberChoice } from './chat-setup.ts';

/** The choice holds for new chats too. A chat that has begun stays with its agent, and a new one opens. */
export async function selectAgent(parley: Parley, from: Chat): Promise<void> {
  const agent = await pickAgent(parley, 'Select Agent', from.session.agent);
  if (agent && agent !== from.session.agent) await switchAgent(parley, from, agent);
}

export async function switchAgent(parley: Parley, from: Chat, agent: string): Promise<void> {
  const chat = parley.chats.create({ agent });
  const { draft, attachments } = from.unsent;
  chat.setUnsent({ draft, attachments });
  await parley.chats.replace(from, chat);
  await vscode.workspace.getConfiguration('parley').update('defaultAgent', agent, vscode.ConfigurationTarget.Global);
}

export async function continueWithAnother(parley: Parley, from: Chat): Promise<void> {
  if (from.isEmpty) return selectAgent(parley, from);
  const agent = await pickAgent(parley, 'Continue with Another Agent', from.session.agent);
  if (!agent) return;
  await from.session.stop();
  const { thread, agentName, setup, title } = from.session;
  const chat = parley.chats.create({ agent, place: { cwd: setup.cwd, folders: setup.folders } });
  chat.session.reducer.setMeta({ title });
  await parley.chats.replace(from, chat);
  void chat.deliver({
    text: `Continue this work where ${agentName} left off.`,
    attachments: [handover(thread, agentName)],
  });
}

export async function selectModel(parley: Parley, chat: Chat): Promise<void> {
  const { session } = chat;
  const find = (): string | undefined => session.thread.meta.options.find(({ category }) => category === 'model')?.id;
  // A model that the agent refused fails the start, but leaves the list to choose from.
  await session.start().catch((error: unknown) => (find() ? undefined : Promise.reject(error)));
  const id = find();
  if (!id) throw new Error(`${session.agentName} offers no choice of model.`);
  await selectOption(parley, chat, id);
}

export async function selectOption({ context }: Parley, chat: Chat, id: string): Promise<void> {
  const { session } = chat;
  const option = session.thread.meta.options.find((one) => one.id === id);
  if (!option) return;
  const value = typeof option.value === 'boolean' ? !option.value : await pickChoice(option);
  if (value === undefined) return;
  await session.setOption(id, value);
  await rememberChoice(context, session.agent, option, value);
  if (chat.startFailure) await chat.warm();
}
