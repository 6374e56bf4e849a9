// Findings as comment threads.
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { inert } from '../../model/review/markdown.ts';
import { STANCES } from '../../model/review/outcome.ts';
import type { Board } from './board.ts';
import { canApply, type Mark, rangeOf } from './mark.ts';
import { bodyOf, factsOf } from './wording.ts';

/**
 * The editor slows down with thousands of threads. So the most severe findings have one, and as many again in each
 * file on screen. Any other gets its thread when it is opened.
 */
const THREADS = 100;
/** The editor holds changes to a thread back for 100 ms. Scrolling any sooner would aim at lines about to move. */
const THREAD_UPDATE_MS = 130;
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
  private readonly listeners: vscode.Disposable;

  constructor(private readonly board: Board) {
    const draw = (): void => this.draw();
    this.listeners = vscode.Disposable.from(
      this.controller,
      board.onDidChange(draw),
      vscode.window.onDidChangeVisibleTextEditors(draw),
    );
  }

  markOf(thread: unknown): Mark | undefined {
    return [...this.threads].find(([, shown]) => shown.thread === thread)?.[0];
  }

  /** Opens one finding's thread and closes the last, as a reader goes down the list. */
  async expand(mark: Mark): Promise<void> {
    const last = this.opened && this.threads.get(this.opened)?.thread;
    if (last && this.opened !== mark) last.collapsibleState = vscode.CommentThreadCollapsibleState.Collapsed;
    this.opened = mark;
    this.draw();
    const thread = this.threads.get(mark)?.thread;
    if (thread) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    await setTimeout(THREAD_UPDATE_MS);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private wanted(): Set<Mark> {
    const open = this.board.open();
    const visible = new Set(vscode.window.visibleTextEditors.map(({ document }) => document.uri.toString()));
    const onScreen = Array.from(visible, (uri) => open.filter((mark) => mark.uri.toString() === uri).slice(0, THREADS));
    return new Set([...open.slice(0, THREADS), ...onScreen.flat(), ...open.filter((mark) => mark === this.opened)]);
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
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Collapsed;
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
