// This workspace's latest change sets, so that commands and editors find them whether or not their chat is open.
import * as vscode from 'vscode';
import type { Mark } from '../../jobs/checkpoints/change-set.ts';
import type { UndoTicket } from '../../jobs/checkpoints/decisions.ts';

const SETS = 'changes.v1.recent';
const UNDOS = 'changes.v1.undos';
const MAX_SETS = 200;
const MAX_UNDOS = 50;

export interface Recent {
  id: string;
  /** The same for the change sets of one turn. */
  turn: string;
  /** Absent for a job's. */
  chatId?: string;
  /** The background rescue whose result this applied. */
  jobId?: string;
  title: string;
  state: Mark;
  /** Undone but for files that the user chose to skip. */
  passed?: boolean;
}

export class RecentChanges {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly memory: vscode.Memento) {}

  /** Oldest first. */
  all(): Recent[] {
    return this.memory.get<Recent[]>(SETS, []);
  }

  open(): Recent[] {
    return this.all().filter(({ state }) => state === 'open');
  }

  areUndone(ids: string[]): boolean {
    return ids.every((wanted) => this.all().some(({ id, state }) => id === wanted && state === 'undone'));
  }

  /** What can be done with them. The palette's entries in package.json go by these words. */
  tags(): string[] {
    const tags = { open: this.open(), undoable: this.lastTurn(), redoable: this.undos };
    return Object.entries(tags).flatMap(([tag, list]) => (list.length > 0 ? tag : []));
  }

  /** The latest turn that is not undone: the chat's or a job's, or any chat's if this one has changed nothing. */
  lastTurn(chatId?: string): Recent[] {
    const all = this.all();
    const own = chatId !== undefined && all.some((each) => each.chatId === chatId);
    const inEffect = all.filter(
      (each) => each.state !== 'undone' && !each.passed && (!own || (each.chatId ?? chatId) === chatId),
    );
    return inEffect.filter(({ turn }) => turn === inEffect.at(-1)?.turn);
  }

  async add(recent: Omit<Recent, 'state'>): Promise<void> {
    if (this.all().some(({ id }) => id === recent.id)) return;
    await this.store(SETS, [...this.all(), { ...recent, state: 'open' }].slice(-MAX_SETS));
  }

  update(id: string, state: Mark): void {
    this.amend([{ id }], { state });
  }

  passOver(sets: { id: string }[], passed: boolean): void {
    this.amend(sets, { passed });
  }

  forget(id: string): void {
    void this.store(
      SETS,
      this.all().filter((each) => each.id !== id),
    );
  }

  /** The undos that have not been taken back, oldest first. */
  get undos(): UndoTicket[] {
    return this.memory.get<UndoTicket[]>(UNDOS, []);
  }

  set undos(tickets: UndoTicket[]) {
    void this.store(UNDOS, tickets.slice(-MAX_UNDOS));
  }

  private amend(sets: { id: string }[], fields: Partial<Recent>): void {
    const ids = new Set(sets.map(({ id }) => id));
    void this.store(
      SETS,
      this.all().map((each) => (ids.has(each.id) ? { ...each, ...fields } : each)),
    );
  }

  private store(key: string, list: unknown[]): Thenable<void> {
    const stored = this.memory.update(key, list);
    this.changed.fire();
    return stored;
  }
}
