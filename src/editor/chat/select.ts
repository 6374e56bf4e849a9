// Choosing a chat's agent, and that agent's options.
import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { Inapplicable } from '../../model/failure.ts';
import { handover } from '../../model/transcript.ts';
import type { Parley } from '../parley.ts';
import { pickAgent, pickChoice, pickOption } from '../pick-agent.ts';
import { rememberChoice, type Folders } from './chat-setup.ts';
import { keepingFocus } from './keep-focus.ts';

/** The choice holds for new chats too. A chat that has begun stays with its agent, and a new one opens. */
export async function selectAgent(parley: Parley, from: Chat): Promise<void> {
  const agent = await keepingFocus(parley.chats, () => pickAgent(parley, 'Select Agent', from.session.agent));
  if (agent && agent !== from.session.agent) await switchAgent(parley, from, agent);
}

export async function switchAgent(parley: Parley, from: Chat, agent: string): Promise<void> {
  const chat = parley.chats.create({ agent, place: placeOf(from) });
  const { draft, attachments } = from.unsent;
  chat.setUnsent({ draft, attachments });
  from.setUnsent({ draft: '', attachments: [] });
  await parley.chats.replace(from, chat);
  await vscode.workspace.getConfiguration('parley').update('defaultAgent', agent, vscode.ConfigurationTarget.Global);
}

export async function continueWithAnother(parley: Parley, from: Chat): Promise<void> {
  if (from.isEmpty) return selectAgent(parley, from);
  const agent = await pickAgent(parley, 'Continue with Another Agent', from.session.agent);
  if (!agent) return;
  if (from.session.inTurn) await from.session.stop();
  const { thread, agentName, title } = from.session;
  const chat = parley.chats.create({ agent, place: placeOf(from) });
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
  if (!id) throw new Inapplicable(`${session.agentName} offers no choice of model.`);
  await selectOption(parley, chat, id);
}

/** Without `id`, it first asks which option. */
export async function selectOption(parley: Parley, chat: Chat, id?: string): Promise<void> {
  const { session } = chat;
  const { options } = session.thread.meta;
  const chosen = await keepingFocus(parley.chats, async () => {
    const option = id ? options.find((one) => one.id === id) : await pickOption(options, session.agentName);
    const value = option && (typeof option.value === 'boolean' ? !option.value : await pickChoice(option));
    return option && value !== undefined && { option, value };
  });
  if (!chosen) return;
  await session.setOption(chosen.option.id, chosen.value);
  await rememberChoice(parley, session.agent, chosen.option, chosen.value);
  if (chat.startFailure) await chat.warm();
}

function placeOf({ session }: Chat): Folders {
  return { cwd: session.setup.cwd, folders: session.setup.folders };
}
