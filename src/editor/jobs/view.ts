// The Jobs view and its status bar item.
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import type { JobList } from '../../jobs/job-list.ts';
import { isActive, type Job } from '../../jobs/job.ts';
import { count } from '../../model/format.ts';
import { workspaceFolders } from '../folders.ts';
import { inLabel, shorten } from '../plain-text.ts';
import { jobRow, resultRow, statusRow, tagsOf, transcriptRow } from './rows.ts';

const VIEW = 'parley.jobs';
const TICK_MS = 1000;
const REDRAW_MS = 50;

/** A job's row is its id, so that is what its menus pass. Below it are `id/status`, `id/result` and `id/<number>`. */
type Row = string;

export class JobsView implements vscode.TreeDataProvider<Row> {
  private readonly changes = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;

  private readonly tree = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly status = vscode.window.createStatusBarItem(VIEW, vscode.StatusBarAlignment.Left);
  private shown = new Map<string, Job>();
  private latest?: Job;
  private drawn?: Job[];
  private ticker?: NodeJS.Timeout;
  private redrawing?: NodeJS.Timeout;
  private readonly redrawSoon = (): void => void (this.redrawing ??= setTimeout(() => this.redraw(), REDRAW_MS));

  constructor(
    private readonly jobs: JobList,
    private readonly refresh: () => void,
  ) {
    Object.assign(this.status, { name: 'Parley Jobs', tooltip: 'Show Parley’s jobs', command: `${VIEW}.focus` });
    jobs.on('changed', this.redrawSoon);
    this.tree.onDidChangeVisibility(({ visible }) => visible && refresh());
  }

  getChildren(id?: Row): Row[] {
    if (!id) return [...this.shown.keys()];
    const job = this.shown.get(id);
    if (!job) return [];
    return [
      'status',
      ...(job.state !== 'waiting' && (job.progress ?? job.summary) ? ['result'] : []),
      ...job.transcripts.keys(),
    ].map((part) => `${id}/${part}`);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const [id = '', part] = row.split('/');
    const job = this.shown.get(id);
    if (!job) return {};
    const here = this.jobs.runsHere(id);
    if (!part) return jobRow(job, here, id === this.latest?.id);
    if (part === 'status') return statusRow(job, here);
    return part === 'result' ? resultRow(job) : transcriptRow(job, Number(part));
  }

  dispose(): void {
    this.jobs.off('changed', this.redrawSoon);
    clearInterval(this.ticker);
    clearTimeout(this.redrawing);
    for (const part of [this.tree, this.status, this.changes]) part.dispose();
  }

  private redraw(): void {
    this.redrawing = undefined;
    const jobs = jobsInWindow(this.jobs);
    this.shown = new Map(jobs.map((job) => [job.id, job]));
    // Drawing again closes an open hover, so the passing of time alone does not.
    const timeless = jobs.map((job) => ({
      ...job,
      elapsedMs: 0,
      updated: 0,
      tags: tagsOf(job, this.jobs.runsHere(job.id)),
    }));
    if (isDeepStrictEqual(timeless, this.drawn)) return;
    this.drawn = timeless;
    [this.latest] = jobs.toSorted((a, b) => b.updated - a.updated);
    this.changes.fire(undefined);
    const tags = new Set(timeless.flatMap((job) => job.tags));
    void vscode.commands.executeCommand('setContext', 'parley.jobTags', [...tags].join(' '));

    const active = jobs.filter(isActive);
    const own = active.filter(({ id }) => this.jobs.runsHere(id));
    this.status.text = statusText(own, jobs.filter((job) => job.unapplied && !isActive(job)).length);
    if (this.status.text) this.status.show();
    else this.status.hide();
    clearInterval(this.ticker);
    if (active.length > 0) this.ticker = setInterval(() => this.tick(active), TICK_MS);
  }

  private tick(active: Job[]): void {
    if (!this.tree.visible) return;
    this.changes.fire(active.map(({ id }) => `${id}/status`));
    if (active.some(({ id }) => !this.jobs.runsHere(id))) this.refresh();
  }
}

function statusText(running: Job[], unapplied: number): string {
  if (running.length > 1) return `$(loading~spin) ${count(running.length, 'job')}`;
  if (running[0]) return `$(loading~spin) ${inLabel(shorten(running[0].title, 32))}`;
  return unapplied > 0 ? `$(diff-multiple) ${count(unapplied, 'rescue')} to apply` : '';
}

/** The jobs that are about this window's folders, or that run in it. */
export function jobsInWindow(jobs: JobList): Job[] {
  const folders = workspaceFolders();
  const isNear = (cwd: string): boolean => folders.some((folder) => isInside(folder, cwd) || isInside(cwd, folder));
  return jobs.all().filter(({ id, cwd }) => jobs.ranHere(id) || isNear(cwd));
}
