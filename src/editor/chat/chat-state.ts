import type { Sessions } from '../../agents/sessions.ts';
import type { Chat } from '../../chats/chat.ts';
import type { ChatState } from '../../model/messages.ts';
import { titleOf } from '../../model/request-queue.ts';

export function stateOf(chat: Chat, tabs: Chat[], { host, requests }: Sessions): ChatState {
  const { session } = chat;
  return {
    agentName: session.agentName,
    billing: session.launch?.billing ?? host.launcher.agents().find(({ id }) => id === session.agent)?.billing ?? '',
    status: session.status,
    stage: session.stage,
    quietSince: session.quietSince,
    startFailure: chat.startFailure,
    pending: requests.list(chat.id).map(titleOf),
    queue: chat.unsent.queue.map(({ id, text }) => ({ id, text })),
    canSteer: session.conversation?.canSteer ?? false,
    chips: chat.attachments.map((attachment) => {
      const { id, label, icon } = attachment;
      return { id, label, icon, problem: chat.problemWith(attachment) };
    }),
    following: chat.following,
    readOnly: chat.readOnly,
    tabs: tabs.map(({ id, unread, session: { title, agentName, status } }) => ({
      id,
      title,
      agentName,
      status,
      unread,
    })),
  };
}
