import * as vscode from 'vscode';
import { installedAgents } from '../../agents/install/records.ts';
import { skillsHook } from '../../agents/skills/hook.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';

export function registerSetup(parley: Parley): void {
  const { context, launcher, sessions } = parley;
  const skills = (): Promise<typeof import('./skills.ts')> => import('./skills.ts');

  command(parley, 'parley.installAgent', async (agent?: unknown) =>
    (await import('./install.ts')).installAgent(parley, typeof agent === 'string' ? agent : undefined),
  );
  command(parley, 'parley.importAgents', async () => (await import('./import.ts')).importAgents(parley));
  command(parley, 'parley.attachSkill', async () => (await skills()).attachSkill(parley));
  command(parley, 'parley.reviewWithSkill', async () =>
    (await skills()).runWithSkill(parley, 'Review with Skill', 'parley.reviewWorkingTree'),
  );
  command(parley, 'parley.rescueWithSkill', async () =>
    (await skills()).runWithSkill(parley, 'Rescue with Skill', 'parley.rescue'),
  );
  command(parley, 'parley.addSkills', async () => (await skills()).addSkills(parley));
  command(parley, 'parley.updateSkills', async () => (await skills()).fetchSkills(parley));
  sessions.hooks.push(skillsHook(launcher.host, () => vscode.workspace.getConfiguration('parley').get('skills')));

  // Windows share what is installed, so one that comes to the front looks for what another has changed.
  const installed = (): string => JSON.stringify(installedAgents(launcher.host.storage));
  let known: string | undefined;
  sessions.once('opened', () => (known = installed()));
  context.subscriptions.push(
    launcher.onDidChange(() => (known = installed())),
    vscode.window.onDidChangeWindowState(
      ({ focused }) => focused && known && known !== installed() && launcher.refresh(),
    ),
  );
}
