import * as vscode from 'vscode';
import type { Work } from '../../agents/install/tool.ts';
import { loadSkills, updateSkills, type Library } from '../../agents/skills/library.ts';
import { attachmentOf, type Skill } from '../../agents/skills/skill.ts';
import { isGitUrl, needsClone } from '../../agents/skills/sources.ts';
import { count } from '../../model/format.ts';
import { saveSetting, tell } from '../agents/steps.ts';
import type { Parley } from '../parley.ts';
import { inLabel, shorten } from '../plain-text.ts';
import { showFailure } from '../remedies.ts';
import { watched } from './work.ts';

type Row = vscode.QuickPickItem & { skill?: Skill };

const setting = (): unknown => vscode.workspace.getConfiguration('parley').get('skills');

/** Undefined if the user cancels a fetch. */
async function libraryOf(parley: Parley, entries: unknown): Promise<Library | undefined> {
  const { host } = parley.launcher;
  const load = (work: Work): Promise<Library> => loadSkills(entries, work);
  const slow = [entries].flat().some((entry) => typeof entry === 'string' && needsClone(entry.trim(), host));
  const library = await (slow
    ? watched(parley, 'Fetching skills', load)
    : load({ host, signal: new AbortController().signal }));
  showProblems(parley, library?.problems ?? []);
  return library;
}

async function pickSkill(parley: Parley, title: string): Promise<Skill | undefined> {
  const library = await libraryOf(parley, setting());
  if (!library) return undefined;
  const rows = [...Map.groupBy(library.skills, ({ source }) => source)].flatMap(([source, skills]): Row[] => [
    {
      label: inLabel(source.split(/[\\/]/).filter(Boolean).slice(-2).join('/')),
      kind: vscode.QuickPickItemKind.Separator,
    },
    ...skills.map((skill) => ({
      skill,
      label: `$(mortar-board) ${inLabel(skill.name)}`,
      detail: inLabel(skill.description),
    })),
  ]);
  const add: Row = { label: '$(add) Add Skills…', description: 'From a folder or a git URL', alwaysShow: true };
  const placeHolder =
    rows.length > 0
      ? 'Its instructions go to the agent with your prompt'
      : 'You have no skills yet. A skill is a folder with a SKILL.md.';
  const row = await vscode.window.showQuickPick(
    [...rows, { label: '', kind: vscode.QuickPickItemKind.Separator }, add],
    { title, placeHolder, matchOnDetail: true },
  );
  return row === add && (await addSkills(parley)) ? pickSkill(parley, title) : row?.skill;
}

export async function attachSkill(parley: Parley): Promise<void> {
  const skill = await pickSkill(parley, 'Attach Skill');
  if (!skill) return;
  const chat = await parley.chats.currentOrNew();
  chat.attach(await attachmentOf(skill));
  await parley.chats.reveal(chat);
}

export async function runWithSkill(parley: Parley, title: string, command: string): Promise<unknown> {
  const skill = await pickSkill(parley, title);
  return skill && vscode.commands.executeCommand(command, { skill: skill.name });
}

/** Saves only an entry that gives a skill. */
export async function addSkills(parley: Parley): Promise<boolean> {
  const entry = (
    await vscode.window.showInputBox({
      title: 'Add Skills',
      prompt: 'A folder, or a git URL that may end in #branch, #tag or #commit.',
      placeHolder: '~/.claude/skills',
      ignoreFocusOut: true,
      validateInput: (text) =>
        isGitUrl(text.trim()) && /^https?:\/\/[^/]*:[^/]*@/.test(text.trim())
          ? 'Leave the password out: git’s credential helper supplies it.'
          : undefined,
    })
  )?.trim();
  const skills = entry && (await libraryOf(parley, [entry]))?.skills;
  if (!skills || skills.length === 0) return false;
  await saveSetting('skills', [...new Set([...[setting() ?? []].flat(), entry])]);
  tell(`Added ${count(skills.length, 'skill')}: ${shorten(skills.map(({ name }) => name).join(', '), 200)}.`);
  return true;
}

export async function fetchSkills(parley: Parley): Promise<void> {
  const result = await watched(parley, 'Updating skills', (work) => updateSkills(setting(), work));
  if (!result) return;
  const { updated, problems } = result;
  showProblems(parley, problems);
  if (updated > 0) tell(`Updated the skills of ${count(updated, 'repository', 'repositories')}.`);
  else if (problems.length === 0) tell('There is nothing to update: none of your skills come from a git URL.');
}

function showProblems({ log }: Parley, problems: string[]): void {
  for (const problem of problems) log.warn(problem);
  const [title, ...more] = problems;
  const advice = more.length > 0 ? `The log has ${more.length} more.` : undefined;
  if (title) void showFailure({ cause: 'config', title, advice, remedies: ['openSettings', 'showLog'] });
}
