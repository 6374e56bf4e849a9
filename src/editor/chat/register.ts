import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { command } from '../commands.ts';
import { saveDirty } from '../editor-files.ts';
import type { Parley } from '../parley.ts';
import { registerActions } from './actions.ts';
import { registerAttention } from './attention.ts';
import { TAB } from './chat-tabs.ts';
import { SIDEBAR } from './chats.ts';
import { closeChat } from './close.ts';
import { registerContextKeys } from './context-keys.ts';
import { followFolders } from './follow-folders.ts';
import { continueWithAnother, selectAgent, selectModel } from './select.ts';

export function registerChat(parley: Parley): void {
  const { context, chats, sessions, launcher } = parley;
  registerActions(parley);
  registerAttention(parley);
  registerContextKeys(chats);
  followFolders(parley);

  sessions.hooks.push({
    async beforeTurn(session) {
      const unsaved = await saveDirty(session.roots);
      if (unsaved.length > 0)
        session.notice(
          'warning',
          `${session.agentName} cannot see your unsaved edits`,
          `These could not be saved: ${unsaved.join(', ')}`,
        );
    },
  });

  // A chat in sight is about to get a prompt. One that failed to start waits for the user, or for a change of settings.
  chats.on('shown', (chat) => {
    if (!chat.startFailure && !chat.session.conversation) void chat.warm();
  });
  context.subscriptions.push(
    launcher.onDidChange(() => {
      for (const chat of chats.all()) void relaunch(chat);
      chats.changed();
    }),
    vscode.window.registerWebviewViewProvider(SIDEBAR, { resolveWebviewView: (view) => chats.mountSidebar(view) }),
    vscode.window.registerWebviewPanelSerializer(TAB, {
      async deserializeWebviewPanel(panel, state: { chatId?: string } | undefined) {
        await chats.restore();
        const chat = chats.open.findStored(state?.chatId ?? '');
        // A hidden tab comes back only when it is shown, and the chat may have got another by then.
        if (chat && [undefined, chats.sidebar].includes(chats.viewOf(chat))) chats.showInTab(chat, panel);
        else panel.dispose();
      },
    }),
  );

  async function relaunch(chat: Chat): Promise<void> {
    await chat.session.dropStaleLaunch();
    if (chats.isVisible(chat) && !chat.session.conversation && !chat.session.inTurn) await chat.warm();
  }

  async function inSight(): Promise<Chat> {
    const chat = await chats.currentOrNew();
    if (!chats.isVisible(chat)) await chats.reveal(chat);
    return chat;
  }

  command(parley, 'parley.openChat', async () => chats.reveal(await chats.currentOrNew()));
  command(parley, 'parley.newChat', async () => {
    await chats.restore();
    await chats.revealNew(chats.create());
  });
  command(parley, 'parley.openChatInEditor', async () => {
    const chat = await chats.currentOrNew();
    chats.showInTab(chats.isInTab(chat) ? chats.create() : chat);
  });
  command(parley, 'parley.closeChat', () => chats.current && closeChat(parley, chats.current));
  command(parley, 'parley.stop', () => {
    const running = chats.all().filter(({ isWorking, session }) => isWorking || session.status !== 'idle');
    return (running.find((chat) => chat === chats.current) ?? running[0])?.session.stop();
  });
  command(parley, 'parley.findInChat', async () => chats.viewOf(await inSight())?.find());
  command(parley, 'parley.selectAgent', async () => selectAgent(parley, await chats.currentOrNew()));
  command(parley, 'parley.selectModel', async () => selectModel(parley, await inSight()));
  command(parley, 'parley.continueWithAnotherAgent', async () =>
    continueWithAnother(parley, await chats.currentOrNew()),
  );
}
