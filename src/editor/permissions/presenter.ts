import * as vscode from 'vscode';
import { titleOf, type Pending } from '../../model/request-queue.ts';
import type { Diff, Entry, ToolEntry } from '../../model/thread.ts';
import { diffsOf } from '../../model/tool-state.ts';
import { keepingFocus } from '../chat/keep-focus.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';
import { PAUSE_MS, pickRow } from './picker.ts';
import { rowsFor } from './rows.ts';

/** Brings waiting requests to the user, one picker at a time. */
export class Presenter {
  /** Those that the user has had a picker or a notification for. */
  private readonly offered = new WeakSet<Pending>();
  private showing?: { pending: Pending; abort: AbortController };
  private lastShown?: WeakRef<Pending>;
  private offering = false;
  private pause?: NodeJS.Timeout;

  constructor(private readonly parley: Parley) {}

  changed(): void {
    if (this.showing && !this.parley.sessions.requests.has(this.showing.pending)) this.showing.abort.abort();
    this.offerNew();
  }

  /** Opens a session's request for `call`, or its oldest. With no session, the one that the user last looked at. */
  async answer(sessionId?: string, call?: Entry): Promise<void> {
    const { requests } = this.parley.sessions;
    const own = requests.list(sessionId);
    const wanted = own.find((one) => (sessionId ? isFor(one, call) : one === this.lastShown?.deref()));
    const pending = wanted ?? own[0] ?? requests.list()[0];
    if (pending) await this.show(pending);
    else vscode.window.setStatusBarMessage('No agent is waiting for an answer.', 3000);
  }

  private offerNew(): void {
    const { requests } = this.parley.sessions;
    const all = requests.list();
    // One at a time for each chat: who has put a request off does not want the next one pushed at them.
    const told = new Set(all.filter((pending) => this.offered.has(pending)).map(({ asker }) => asker.id));
    const next = all.find(({ asker }) => !told.has(asker.id) && asker.id !== this.showing?.pending.asker.id);
    if (!next || this.pause || this.offering) return;
    this.offering = true;
    void this.offer(next).finally(() => {
      this.offering = false;
      this.offerNew();
    });
  }

  private async offer(pending: Pending): Promise<void> {
    const { chats, sessions } = this.parley;
    const isAtChat = await chats.viewOfSession(pending.asker.id)?.hasIdleFocus();
    if (!sessions.requests.has(pending) || this.offered.has(pending)) return;
    void (isAtChat && !this.showing ? this.show(pending) : this.notify(pending));
  }

  private async notify(pending: Pending): Promise<void> {
    this.offered.add(pending);
    const { agentName, title, id } = pending.asker;
    const text = `${agentName} is waiting in "${shorten(title, 40)}": ${shorten(titleOf(pending), 120)}`;
    if (!(await vscode.window.showInformationMessage(inNotification(text), 'Answer…'))) return;
    await (this.parley.sessions.requests.has(pending) ? this.show(pending) : this.answer(id));
  }

  private async show(pending: Pending): Promise<void> {
    const { chats, sessions, log } = this.parley;
    const { asker } = pending;
    this.offered.add(pending);
    this.lastShown = new WeakRef(pending);
    this.showing?.abort.abort();
    const showing = (this.showing = { pending, abort: new AbortController() });
    const { signal } = showing.abort;
    const title = `${asker.agentName} · ${shorten(asker.title, 50)}`;
    const keepText = (text: string): void =>
      (chats.all().find(({ id }) => id === asker.id) ?? chats.current)?.compose(text);

    await keepingFocus(chats, async () => {
      const row = await pickRow({ title, keepText, signal, ...rowsFor(pending, title, signal) });
      await reporting(log, () => row?.run?.());
      return this.showing === showing && (row?.putsOff || !sessions.requests.has(pending));
    });
    if (this.showing !== showing) return;
    this.showing = undefined;
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.offerNew();
    }, PAUSE_MS);
  }
}

function isFor({ type, request }: Pending, call: Entry | undefined): boolean {
  if (type !== 'permission' || call?.kind !== 'tool') return false;
  const marks = ({ title, command, input }: Partial<ToolEntry>, diffs: Diff[]): string =>
    JSON.stringify([title, command || '', input, diffs.map(({ newText }) => newText)]);
  const { title, command, input, diffs } = request;
  return marks({ title, command, input }, diffs) === marks(call, diffsOf(call));
}
