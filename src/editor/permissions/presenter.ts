import * as vscode from 'vscode';
import { titleOf, type Pending } from '../../model/request-queue.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';
import { pickRow } from './picker.ts';
import { rowsFor } from './rows.ts';

/** Between one picker and the next, so that a double click cannot answer both. */
const PAUSE_MS = 500;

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

  /** Opens the request that the user last looked at if it still waits, or else the oldest of a session, or of any. */
  async answer(sessionId?: string): Promise<void> {
    const { requests } = this.parley.sessions;
    const own = requests.list(sessionId);
    const pending = own.find((one) => one === this.lastShown?.deref()) ?? own[0] ?? requests.list()[0];
    if (pending) await this.show(pending);
    else vscode.window.setStatusBarMessage('No agent is waiting for an answer.', 3000);
  }

  private offerNew(): void {
    const { requests } = this.parley.sessions;
    // A request behind another of its chat has its turn when that one's picker closes.
    const next = requests
      .list()
      .find((pending) => !this.offered.has(pending) && pending.asker !== this.showing?.pending.asker);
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

    const row = await pickRow({ title, keepText, signal, ...rowsFor(pending, title, signal) });
    await reporting(log, () => row?.run?.());
    if (this.showing !== showing) return;
    this.showing = undefined;
    // Who puts one request off does not want the next one pushed at them.
    if (sessions.requests.has(pending)) for (const other of sessions.requests.list(asker.id)) this.offered.add(other);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.offerNew();
    }, PAUSE_MS);
  }
}
