// Findings as comment threads.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { inert } from '../../model/review/inert.ts';
import { STANCES } from '../../model/review/outcome.ts';
import type { Board } from './board.ts';
import { canApply, type Mark, rangeOf } from './mark.ts';
import { bodyOf, factsOf } from './wording.ts';

/**
 * The editor builds all of a file's threads before it shows the file, and slows down with thousands in all. So the most
 * severe findings have one from the start, and any other while it is in sight or open.
 */
const THREADS = 100;
const THREADS_IN_A_FILE = 15;
/** Those in sight wait for a pause in scrolling, and for the finding that was asked for. */
const REST_MS = 400;
/** The editor holds changes to a thread back for 100 ms. Scrolling any sooner would aim at lines about to move. */
const THREAD_UPDATE_MS = 130;
const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
const ACTIONS = {
  'parley.applySuggestion': 'Apply Suggestion',
  'parley.fixFinding': 'Fix with Agent',
  'parley.discussFinding': 'Discuss',
  'parley.dismissFinding': 'Dismiss',
};

export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('parley.review', 'Parley Review');
  private readonly threads = new Map<Mark, { thread: vscode.CommentThread; drawn: string }>();
  private opened?: Mark;
  private inSight = new Set<Mark>();
  private readonly resting = setTimeout(() => this.look(), REST_MS);
  private readonly listeners: vscode.Disposable;

  constructor(private readonly board: Board) {
    const lookLater = (): void => void this.resting.refresh();
    this.listeners = vscode.Disposable.from(
      this.controller,
      board.onDidChange(() => this.draw()),
      board.onDidChange(lookLater),
      vscode.window.onDidChangeVisibleTextEditors(lookLater),
      vscode.window.onDidChangeTextEditorVisibleRanges(lookLater),
    );
  }

  markOf(thread: unknown): Mark | undefined {
    return [...this.threads].find(([, shown]) => shown.thread === thread)?.[0];
  }

  /** Opens one finding's thread and closes the last, as a reader goes down the list. */
  async expand(mark: Mark): Promise<void> {
    const last = this.opened && this.threads.get(this.opened)?.thread;
    if (last && this.opened !== mark) last.collapsibleState = Collapsed;
    this.opened = mark;
    this.draw();
    const thread = this.threads.get(mark)?.thread;
    if (thread) thread.collapsibleState = Expanded;
    await sleep(THREAD_UPDATE_MS);
  }

  dispose(): void {
    clearTimeout(this.resting);
    this.listeners.dispose();
  }

  private look(): void {
    const open = this.board.open();
    this.inSight = new Set(
      vscode.window.visibleTextEditors.flatMap(({ document, visibleRanges }) => {
        const shows = ({ uri, place }: Mark): boolean =>
          uri.toString() === document.uri.toString() &&
          visibleRanges.some((range) => range.intersection(rangeOf(place)));
        return open.filter(shows).slice(0, THREADS);
      }),
    );
    this.draw();
  }

  private wanted(): Set<Mark> {
    const open = this.board.open();
    const byFile = Map.groupBy(open, ({ uri }) => uri.toString());
    const ahead = new Set([...byFile.values()].flatMap((marks) => marks.slice(0, THREADS_IN_A_FILE)));
    const isOpen = (mark: Mark): boolean =>
      mark === this.opened || this.threads.get(mark)?.thread.collapsibleState === Expanded;
    return new Set([
      ...open.filter((mark) => ahead.has(mark)).slice(0, THREADS),
      ...open.filter((mark) => this.inSight.has(mark) || isOpen(mark)),
    ]);
  }

  private draw(): void {
    const wanted = this.wanted();
    for (const [mark, { thread }] of this.threads) {
      if (wanted.has(mark) && thread.uri.toString() === mark.uri.toString()) continue;
      thread.dispose();
      this.threads.delete(mark);
    }
    for (const mark of wanted) {
      const shown = this.threads.get(mark) ?? { thread: this.create(mark), drawn: '' };
      this.threads.set(mark, shown);
      const { thread } = shown;
      const range = rangeOf(mark.place);
      if (thread.range?.start.line !== range.start.line || thread.range.end.line !== range.end.line)
        thread.range = range;
      const look = [canApply(mark), ...factsOf(mark)].join();
      if (shown.drawn === look) continue;
      shown.drawn = look;
      thread.contextValue = canApply(mark) ? 'finding.applicable' : 'finding';
      thread.comments = commentsOf(mark);
    }
  }

  private create(mark: Mark): vscode.CommentThread {
    const { uri, place, finding } = mark;
    // The Comments panel never lists a thread that began empty.
    const thread = this.controller.createCommentThread(uri, rangeOf(place), commentsOf(mark));
    thread.label = finding.title;
    thread.canReply = false;
    thread.state = vscode.CommentThreadState.Unresolved;
    // A thread that opened by itself would push the code around under the user's hands.
    thread.collapsibleState = Collapsed;
    return thread;
  }
}

function commentsOf(mark: Mark): vscode.Comment[] {
  const { finding } = mark;
  const links = Object.entries(ACTIONS)
    .filter(([command]) => command !== 'parley.applySuggestion' || canApply(mark))
    .map(
      ([command, title]) =>
        `[${title}](command:${command}?${encodeURIComponent(JSON.stringify([mark.id]))} "${title}")`,
    );
  const body = new vscode.MarkdownString(`${bodyOf(mark)}\n\n${links.join(' &nbsp;·&nbsp; ')}`);
  body.isTrusted = { enabledCommands: Object.keys(ACTIONS) };
  const comment = (name: string, label: string, text: vscode.MarkdownString): vscode.Comment => ({
    author: { name },
    label,
    body: text,
    mode: vscode.CommentMode.Preview,
  });
  return [
    comment(finding.agent, [finding.severity, ...factsOf(mark)].join(' · '), body),
    ...finding.opinions.map(({ agent, stance, text }) =>
      comment(agent, STANCES[stance], new vscode.MarkdownString(inert(text))),
    ),
  ];
}
