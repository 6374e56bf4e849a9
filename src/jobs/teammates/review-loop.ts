// After a turn that changed files, a second agent reviews the changes and the first fixes what it found.
import { join } from 'node:path';
import type { Session } from '../../agents/session/session.ts';
import type { TurnResult } from '../../agents/session/setup.ts';
import { messageOf } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import type { Finding, Report, Severity } from '../../model/review/report.ts';
import type { Entry } from '../../model/thread.ts';
import { findingsFrom } from '../automation/verdict.ts';
import { type ChangeSet, loadChangeSet } from '../checkpoints/change-set.ts';
import { changeSetsIn } from '../checkpoints/thread-changes.ts';
import { NothingToReview } from '../review/plan.ts';
import { fixPrompt } from '../review/prompts.ts';
import type { TeamHost } from './host.ts';

export const MAX_ROUNDS = 5;

export interface LoopSettings {
  /** Empty while the loop is off. */
  agent: string;
  rounds: number;
  severity: Severity;
}

export class ReviewLoop {
  /** The change sets of the user's turn and of the fixes since. Each round covers all, to follow the last one up. */
  private changes = new Set<string>();
  private due = false;
  private reviewing = false;
  private fixesSent = 0;
  /** The index of the prompt that asked for the fix that is under way. */
  private fixAt?: number;

  constructor(
    private readonly host: Pick<TeamHost, 'review' | 'checkpoints'>,
    private readonly chat: Session,
    private readonly settings: () => LoopSettings,
  ) {}

  /** To be told of every turn. Never rejects. */
  async turnEnded({ at, stop }: TurnResult): Promise<void> {
    if (at !== this.fixAt) {
      this.fixesSent = 0;
      if (!this.due) this.changes = new Set();
    }
    this.fixAt = undefined;
    const made = changeSetsIn(this.chat.thread).filter((set) => set.at > at);
    for (const { id } of made) this.changes.add(id);
    // Who stops a turn does not want more work to start.
    this.due = stop === 'end_turn' && (this.due || made.length > 0);
    if (this.reviewing) return;

    this.reviewing = true;
    // While a queued message is under way, the review waits for the end of that turn.
    while (this.due && !this.chat.inTurn && !this.chat.closed) {
      this.due = false;
      await this.round().catch((error: unknown) => this.stopped('warning', messageOf(error)));
    }
    this.reviewing = false;
  }

  private async round(): Promise<void> {
    const { chat } = this;
    const { agent, rounds, severity } = this.settings();
    if (!agent) return;
    if (this.fixesSent >= rounds)
      return this.stopped('info', `It has had its ${count(rounds, 'round')}, so the last fix is not reviewed.`);

    const before = this.standing();
    const title = `Changes by ${chat.agentName}, round ${this.fixesSent + 1}`;
    const loaded = await Promise.all([...this.changes].map((id) => loadChangeSet(this.host.checkpoints.storage, id)));
    const sets = loaded.map(({ set }) => set);
    const findings: Finding[] = [];
    for (const [folder, own] of Map.groupBy(sets, (set) => set.folder)) {
      const report = await this.review(folder, own, agent, title);
      if (report?.status === 'cancelled') return;
      if (report?.status === 'failed') return this.stopped('warning', 'The review failed. Open it to see why.');
      if (report) findings.push(...findingsFrom(report, severity).map((finding) => this.placed(finding, folder)));
    }
    if (findings.length === 0 || chat.closed || !this.settings().agent) return;
    const now = this.standing();
    if (now.prompt !== before.prompt || now.undone !== before.undone)
      return this.stopped('info', 'You have gone on since, so its findings were not sent. Open the review for them.');

    this.fixesSent++;
    this.fixAt = chat.thread.entries.length;
    const label = count(findings.length, 'finding');
    const content = { type: 'text', text: fixPrompt(findings) } as const;
    void chat.prompt({
      text: `Review loop, round ${this.fixesSent} of ${rounds}: check and fix what the review found.`,
      attachments: [{ id: 'findings', label, icon: 'checklist', content }],
    });
  }

  private async review(cwd: string, sets: ChangeSet[], agent: string, title: string): Promise<Report | undefined> {
    const [before, after] = [sets[0]!.before.tree, sets.at(-1)!.after.tree];
    const target = { kind: 'snapshots', before, after, title, applied: true } as const;
    try {
      return await this.host.review({ cwd, agent, target }, { chatId: this.chat.id, endsWithChat: true, quiet: true });
    } catch (error) {
      if (error instanceof NothingToReview) return undefined;
      throw error;
    }
  }

  /** What changes when the user sends a message or undoes a file. */
  private standing(): { prompt?: Entry; undone: number } {
    const { entries } = this.chat.thread;
    const files = entries.flatMap((entry) => (entry.kind === 'changes' ? entry.files : []));
    return {
      prompt: entries.findLast(({ kind }) => kind === 'user'),
      undone: files.filter(({ state }) => state === 'undone').length,
    };
  }

  /** Among several folders, a relative path would not say which. */
  private placed(finding: Finding, folder: string): Finding {
    const { location } = finding;
    if (!location || this.chat.roots.length === 1) return finding;
    return { ...finding, location: { ...location, file: join(folder, location.file) } };
  }

  private stopped(severity: 'info' | 'warning', why: string): void {
    if (!this.chat.closed) this.chat.notice(severity, 'The review loop has stopped', why);
  }
}
