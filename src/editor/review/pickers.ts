// The questions that some review commands ask. Each throws a CancellationError when the user backs out.
import * as vscode from 'vscode';
import { Inapplicable } from '../../model/failure.ts';
import type { ReviewOptions, ReviewTarget } from '../../model/review/options.ts';
import { type Repository, requireRepository } from '../../snapshots/repository.ts';
import { type Branch, currentBranch, detectBase, listBranches, listCommits } from '../../snapshots/review-refs.ts';
import type { Parley } from '../parley.ts';
import { optionsOf, pickAgent, pickChoice } from '../pick-agent.ts';
import { inLabel } from '../plain-text.ts';
import { agentFor } from '../settings.ts';
import { icon } from './wording.ts';

const RECENT_COMMITS = 300;
const LAST_PANEL = 'parley.review.lastPanel';

export async function answered<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

async function withCommits(folder: string): Promise<Repository> {
  const repository = await requireRepository(folder);
  if (!repository.head) throw new Inapplicable('The repository has no commits yet. Review the working tree instead.');
  return repository;
}

function branchRow({ name, remote, subject, age }: Branch): vscode.QuickPickItem & { name: string } {
  return {
    name,
    label: inLabel(name),
    description: inLabel(`${subject} · ${age}`),
    iconPath: icon(remote ? 'cloud' : 'git-branch'),
  };
}

function nothingToCompare(branch: string): Error {
  return new Inapplicable(`There is no other branch to compare ${branch} with. Review a commit instead.`);
}

export async function pickBranch(folder: string): Promise<ReviewTarget> {
  const repository = await withCommits(folder);
  const [branches, here = 'HEAD', detected] = await Promise.all([
    listBranches(repository),
    currentBranch(repository),
    detectBase(repository, 'HEAD'),
  ]);
  if (branches.every(({ current }) => current)) throw nothingToCompare(here);
  const own = { name: 'HEAD', label: inLabel(here), iconPath: icon('git-branch') };
  const atOnce = { ...own, description: inLabel(`against ${detected}`) };
  const rows = [
    ...(detected ? [atOnce] : []),
    { ...own, description: detected ? 'against another base…' : 'against a base to choose…' },
    { name: '', label: 'other branches, with no checkout', kind: vscode.QuickPickItemKind.Separator },
    ...branches.filter(({ current }) => !current).map(branchRow),
  ];
  const chosen = await answered(
    vscode.window.showQuickPick(rows, { title: 'Review Branch', placeHolder: 'The branch to review' }),
  );
  if (chosen === atOnce) return { kind: 'branch', branch: here, base: detected };

  const branch = chosen.name === 'HEAD' ? here : chosen.name;
  const likeliest = await detectBase(repository, branch);
  const bases = branches
    .filter(({ name }) => name !== branch)
    .sort((a, b) => Number(b.name === likeliest) - Number(a.name === likeliest));
  if (bases.length === 0) throw nothingToCompare(branch);
  const placeHolder = `The branch that ${branch} will be merged into`;
  const base = await answered(
    vscode.window.showQuickPick(bases.map(branchRow), { title: 'Review Branch', placeHolder }),
  );
  return { kind: 'branch', branch, base: base.name };
}

export async function pickCommit(folder: string): Promise<ReviewTarget> {
  const title = 'Review Commit';
  const commits = (await listCommits(await withCommits(folder), RECENT_COMMITS)).map(
    ({ id, subject, author, age }) => ({
      id,
      label: inLabel(subject),
      description: inLabel(`${id.slice(0, 7)} · ${author} · ${age}`),
      iconPath: icon('git-commit'),
    }),
  );
  const other = { id: '', label: 'Another commit…', iconPath: icon('search'), alwaysShow: true };
  const look = { title, placeHolder: 'Search by subject, id or author', matchOnDescription: true };
  const { id } = await answered(vscode.window.showQuickPick([...commits, other], look));
  const commit =
    id || (await answered(vscode.window.showInputBox({ title, prompt: 'A commit id, tag or branch' }))).trim();
  return { kind: 'commit', commit: commit || 'HEAD' };
}

export async function pickTarget(folder: string): Promise<ReviewTarget> {
  const rows = [
    { label: 'Working Tree', iconPath: icon('diff'), pick: (): ReviewTarget => ({ kind: 'working-tree' }) },
    { label: 'Staged Changes', iconPath: icon('diff-added'), pick: (): ReviewTarget => ({ kind: 'staged' }) },
    { label: 'Branch…', iconPath: icon('git-branch'), pick: pickBranch },
    { label: 'Commit…', iconPath: icon('git-commit'), pick: pickCommit },
  ];
  return (await answered(vscode.window.showQuickPick(rows, { title: 'Review', placeHolder: 'What to review' }))).pick(
    folder,
  );
}

export async function pickKind(): Promise<'plain' | 'adversarial' | 'panel'> {
  const rows = [
    { id: 'plain', label: 'Review', description: 'looks for defects' },
    { id: 'adversarial', label: 'Adversarial Review', description: 'challenges the design' },
    { id: 'panel', label: 'Panel Review', description: 'several agents, who check each other' },
  ] as const;
  return (await answered(vscode.window.showQuickPick(rows, { title: 'Review', placeHolder: 'The kind of review' }))).id;
}

export function askFocus(): Promise<string> {
  const prompt = 'What should the reviewer challenge hardest? Leave it empty for the whole design.';
  return answered(
    vscode.window.showInputBox({
      title: 'Adversarial Review',
      prompt,
      placeHolder: 'Such as: what happens when a retry races with a cancel',
    }),
  );
}

export async function pickReviewer(parley: Parley): Promise<Pick<ReviewOptions, 'agent' | 'model' | 'effort'>> {
  const agent = await answered(pickAgent(parley, 'Review', agentFor('review')));
  const offered = await optionsOf(parley, agent);
  const choose = async (category: string): Promise<string | undefined> => {
    const option = offered.find((each) => each.category === category && each.choices.length > 1);
    return option && answered(pickChoice(option));
  };
  return { agent, model: await choose('model'), effort: await choose('thought_level') };
}

export async function pickPanel({ launcher, context }: Parley): Promise<NonNullable<ReviewOptions['agents']>> {
  const fixed = vscode.workspace.getConfiguration('parley.review').get<string[]>('panel', []);
  if (fixed.length > 0) return fixed;
  let ids = context.globalState.get(LAST_PANEL, [agentFor('review')]);
  let placeHolder = 'Choose two or more agents';
  do {
    const rows = launcher.agents().map(({ id, name, billing }) => ({
      id,
      label: inLabel(name),
      description: inLabel(billing),
      picked: ids.includes(id),
    }));
    const chosen = await answered(
      vscode.window.showQuickPick(rows, { title: 'Panel Review', placeHolder, canPickMany: true }),
    );
    ids = chosen.map(({ id }) => id);
    placeHolder = 'A panel needs at least two agents';
  } while (ids.length < 2);
  await context.globalState.update(LAST_PANEL, ids);
  return ids;
}
