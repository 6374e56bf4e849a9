// The Reviews view: each review with its findings, most severe first, and then what it covered.
import { basename, posix } from 'node:path';
import * as vscode from 'vscode';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { describeFailure } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import { inertBlocks } from '../../model/review/inert.ts';
import { describeOpinion } from '../../model/review/markdown.ts';
import { headline, placeOf } from '../../model/review/outcome.ts';
import { type Report, SKIP_REASONS, standingFindings } from '../../model/review/report.ts';
import { workspaceFolders } from '../folders.ts';
import { inLabel } from '../plain-text.ts';
import type { Board } from './board.ts';
import { canApply, currentFinding, type Mark } from './mark.ts';
import { REVIEW_SCHEME } from './places.ts';
import { bodyOf, factsOf, icon, iconOf } from './wording.ts';

/** A row that is neither a review nor a finding. */
interface Row {
  item: vscode.TreeItem;
  children?(): Node[];
}

export type Node = StoredReview | Mark | Row;

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** Redrawing rows one by one costs more than redrawing all, past this many. */
const FEW = 50;
/** The editor builds every row of an open list, in sight or not. */
const PAGE = 100;

export class ReviewTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView<Node>('parley.reviews', { treeDataProvider: this, canSelectMany: true });
  private readonly listener: vscode.Disposable;

  constructor(private readonly board: Board) {
    this.listener = board.onDidChange((moved) => {
      this.changed.fire(moved && moved.length <= FEW ? moved : undefined);
      if (moved) return;
      const open = board.open().length;
      this.view.badge = { value: open, tooltip: count(open, 'open finding') };
      void vscode.commands.executeCommand('setContext', 'parley.hasReviews', board.reviews.length > 0);
      const fixable = board.reviews.slice(0, 1).some(({ report }) => standingFindings(report).length > 0);
      void vscode.commands.executeCommand('setContext', 'parley.hasFindingsToFix', fixable);
    });
  }

  getChildren(node?: Node): Node[] {
    if (!node) return this.board.reviews;
    if ('report' in node) return rowsOf(node, this.board.marksOf(node));
    return 'item' in node ? (node.children?.() ?? []) : [];
  }

  getParent(node: Node): Node | undefined {
    return 'finding' in node ? node.review : undefined;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if ('item' in node) return node.item;
    return 'report' in node ? reviewItem(node.report, this.board.reviews) : findingItem(node);
  }

  resolveTreeItem(item: vscode.TreeItem, node: Node): vscode.TreeItem {
    if (!('finding' in node)) return item;
    const { title, severity, agent, opinions } = node.finding;
    const facts = [severity, placeOf(currentFinding(node)), agent].filter(Boolean).join(' · ');
    item.tooltip = new vscode.MarkdownString(
      inertBlocks([`**${title}**  \n${facts}`, bodyOf(node), ...opinions.map(describeOpinion)]),
    );
    return item;
  }

  dispose(): void {
    vscode.Disposable.from(this.listener, this.view, this.changed).dispose();
  }
}

function reviewItem(report: Report, all: StoredReview[]): vscode.TreeItem {
  const manyRoots = workspaceFolders().length > 1 || all.some((other) => other.report.root !== report.root);
  const when = new Date(report.startedAt).toLocaleString(vscode.env.language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return {
    id: report.id,
    label: inLabel(manyRoots ? `${basename(report.root)}: ${report.title}` : report.title),
    description: inLabel(`${headline(report)} · ${report.agents.join(', ')}`),
    tooltip: [report.title, headline(report), `${report.agents.join(', ')}, ${when}`].join('\n'),
    iconPath: reviewIcon(report),
    collapsibleState: report === all[0]?.report ? Expanded : Collapsed,
    contextValue: standingFindings(report).length > 0 ? 'review.open' : 'review',
  };
}

function reviewIcon({ status, verdict, interrupted }: Report): vscode.ThemeIcon {
  if (interrupted) return icon('debug-disconnect', 'list.warningForeground');
  if (verdict === 'approve') return icon('pass', 'testing.iconPassed');
  if (status === 'complete') return icon('comment-discussion');
  if (status === 'cancelled') return icon('circle-slash');
  return status === 'failed'
    ? icon('error', 'problemsErrorIcon.foreground')
    : icon('warning', 'problemsWarningIcon.foreground');
}

function findingItem(mark: Mark): vscode.TreeItem {
  const { id, finding, uri, place } = mark;
  const where = finding.location ? `${posix.basename(uri.path)}:${place.line}` : 'no location';
  const description = inLabel([where, ...factsOf(mark)].join(' · '));
  return {
    id,
    label: inLabel(finding.title),
    description,
    iconPath: iconOf(finding),
    contextValue: `finding.${canApply(mark) ? 'open.applicable' : finding.state}`,
    command: { title: 'Show Finding', command: 'parley.showFinding', arguments: [id] },
    accessibilityInformation: { label: `${finding.severity}: ${finding.title}, ${description}` },
  };
}

function fileRow(file: string, reason?: string): Row {
  const { dir, base } = posix.parse(file);
  return {
    item: {
      label: inLabel(base),
      description: inLabel([reason, dir].filter(Boolean).join(' · ')),
      tooltip: [file, reason].filter(Boolean).join(': '),
      // Only for its icon. The real file would bring git's colours, and green would read as a pass.
      resourceUri: vscode.Uri.from({ scheme: REVIEW_SCHEME, path: `/${base}` }),
      iconPath: vscode.ThemeIcon.File,
    },
  };
}

/** The first page, and a closed row for each of the others. */
function paged(id: string, nodes: Node[]): Node[] {
  const rows = nodes.slice(0, PAGE);
  for (let start = PAGE; start < nodes.length; start += PAGE) {
    const page = nodes.slice(start, start + PAGE);
    const label = [start + 1, start + page.length].map((n) => n.toLocaleString('en')).join(' to ');
    const item = { id: `${id} ${start}`, label, iconPath: icon('ellipsis'), collapsibleState: Collapsed };
    rows.push({ item, children: () => page });
  }
  return rows;
}

function rowsOf({ report }: StoredReview, marks: Mark[]): Node[] {
  const command = { title: 'Open Report', command: 'parley.openReviewReport', arguments: [report.id] };
  const remark = (text: string, iconPath: vscode.ThemeIcon, tooltip = text): Row => ({
    item: { label: inLabel(text.replace(/\s+/g, ' ').replaceAll('`', '')), iconPath, tooltip, command },
  });
  const group = (label: string, symbol: string, size: number, children: () => Node[]): Row[] => {
    const item = {
      id: `${report.id} ${label}`,
      label,
      description: size.toLocaleString('en'),
      iconPath: icon(symbol),
      collapsibleState: Collapsed,
    };
    return size > 0 ? [{ item, children: () => paged(item.id, children()) }] : [];
  };
  const inState = (...states: string[]): Mark[] => marks.filter(({ finding }) => states.includes(finding.state));
  const [fixed, dismissed] = [inState('fixed', 'applied'), inState('dismissed')];
  const failures = new Map(
    report.passes.flatMap(({ failure }) => (failure ? [[failure.title, describeFailure(failure)]] : [])),
  );
  const summaries = report.passes.flatMap(({ agent, summary }) =>
    summary ? [report.agents.length > 1 ? `${agent}: ${summary}` : summary] : [],
  );
  return [
    ...Array.from(failures, ([title, detail]) => remark(title, icon('output'), detail)),
    ...summaries.slice(0, 1).map((summary) => remark(summary, icon('quote'), summaries.slice(0, 8).join('\n\n'))),
    ...paged(report.id, inState('open')),
    ...group('Fixed', 'check-all', fixed.length, () => fixed),
    ...group('Dismissed', 'circle-slash', dismissed.length, () => dismissed),
    ...group('Not reviewed', 'eye-closed', report.skipped.length, () =>
      report.skipped.map(({ file, reason }) => fileRow(file, SKIP_REASONS[reason])),
    ),
    ...group('Reviewed', 'eye', report.reviewed.length, () => report.reviewed.map((file) => fileRow(file))),
    ...report.notes.map((note) => remark(note, icon('note'))),
  ];
}
