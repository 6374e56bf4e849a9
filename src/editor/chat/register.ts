import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { command } from '../commands.ts';
import { saveDirty } from '../editor-files.ts';
import type { Parley } from '../parley.ts';
import { registerActions } from './actions.ts';
import { registerAttention } from './attention.ts';
import { SIDEBAR, TAB } from './chats.ts';
import { continueWithAnother, selectAgent, selectModel } from './select.ts';

export function registerChat(parley: Parley): void {
  const { context, chats, sessions, launcher } = parley;
  registerActions(parley);
  registerAttention(parley);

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
        if (chat) chats.showInTab(chat, panel);
        else panel.dispose();
      },
    }),
  );

  async function relaunch(chat: Chat): Promise<void> {
    await chat.session.dropStaleLaunch();
    if (chats.isVisible(chat) && !chat.session.conversation && !chat.session.inTurn) await chat.warm();
  }

  command(parley, 'parley.openChat', async () => chats.reveal(await chats.currentOrNew()));
  command(parley, 'parley.newChat', async () => {
    await chats.restore();
    const shown = chats.sidebar?.chat;
    const chat = chats.create();
    // A blank chat gives way, since the default agent or the active folder may have changed.
    await (shown?.isEmpty && !shown.unsent.draft ? chats.replace(shown, chat) : chats.reveal(chat));
  });
  command(parley, 'parley.openChatInEditor', async () => {
    const chat = await chats.currentOrNew();
    const inTab = chats.viewOf(chat) && chats.viewOf(chat) !== chats.sidebar;
    chats.showInTab(inTab ? chats.create() : chat);
  });
  command(parley, 'parley.closeChat', () => chats.current && chats.close(chats.current));
  command(parley, 'parley.stop', () => {
    const running = chats.all().filter(({ session }) => session.status !== 'idle' || session.reducer.busy);
    return (running.find((chat) => chat === chats.current) ?? running[0])?.session.stop();
  });
  command(parley, 'parley.findInChat', () => chats.current && chats.viewOf(chats.current)?.post({ type: 'find' }));
  command(parley, 'parley.selectAgent', async () => selectAgent(parley, await chats.currentOrNew()));
  command(parley, 'parley.selectModel', async () => selectModel(parley, await chats.currentOrNew()));
  command(parley, 'parley.continueWithAnotherAgent', async () =>
    continueWithAnother(parley, await chats.currentOrNew()),
  );
}
