// The buttons of the rescue box. Each changes the options of this one run.
import * as vscode from 'vscode';
import type { RescueOptions } from '../../jobs/rescue/options.ts';
import { isRescue, type RescueJob } from '../../jobs/rescue/rescue.ts';
import { isActive } from '../../jobs/job.ts';
import { lastRescue } from '../../jobs/rescue/start.ts';
import { folderName } from '../folders.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { optionsOf, pickAgent, pickChoice } from '../pick-agent.ts';
import { shorten } from '../plain-text.ts';
import { agentFor } from '../settings.ts';
import { setUpCopies } from './set-up.ts';

const LAST_CHECK = 'parley.rescue.lastCheck';

export type Draft = RescueOptions & { cwd: string };

export interface Choice extends vscode.QuickInputButton {
  choose(): RescueOptions | undefined | Promise<RescueOptions | undefined>;
}

export function describeDraft(parley: Parley, draft: Draft): string {
  const earlier = resumed(parley, draft);
  const agent = agentOf(parley, draft);
  const fresh = draft.investigate ? 'Investigate Only' : draft.background ? 'Rescue in Background' : 'Rescue';
  const name = parley.launcher.agents().find(({ id }) => id === agent)?.name ?? agent;
  const check = draft.check ?? earlier?.data.check;
  const parts = [
    earlier ? `Resume ${shorten(earlier.title, 36)}` : fresh,
    folderName(draft.cwd),
    name,
    draft.model,
    draft.effort,
    check && `check: ${shorten(check, 24)}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

export function choicesFor(parley: Parley, draft: Draft): Choice[] {
  const { resume, investigate, background, cwd } = draft;
  const last = lastRescue(jobsOf(parley), cwd);
  const locked = investigate || resumed(parley, draft)?.data.place === 'locked';
  const choice = (icon: string, tooltip: string, choose: Choice['choose']): Choice => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
    choose,
  });
  const resumeLast = (): RescueOptions => ({ resume: last?.id, investigate: undefined, check: undefined });
  return [
    choice('hubot', 'Agent, Model and Effort', () => chooseAgent(parley, draft)),
    !locked && choice('beaker', 'Check Command', () => chooseCheck(parley, draft)),
    !resume && !investigate && choice('search', 'Investigate Only', () => ({ investigate: true, check: undefined })),
    !resume && investigate && choice('tools', 'Let It Make Changes', () => ({ investigate: undefined })),
    resume && choice('add', 'Start Fresh', () => ({ resume: undefined })),
    !resume && last && !isActive(last) && choice('history', `Resume ${last.title}`, resumeLast),
    background &&
      !locked &&
      choice('gear', 'Set Up the Copy for Tests', () => setUpCopies(parley, cwd).then(() => undefined)),
  ].filter((each) => !!each && typeof each === 'object');
}

function resumed(parley: Parley, { resume, cwd }: Draft): RescueJob | undefined {
  const jobs = jobsOf(parley);
  return resume === true
    ? lastRescue(jobs, cwd)
    : jobs
        .all()
        .filter(isRescue)
        .find(({ id }) => id === resume);
}

function agentOf(parley: Parley, draft: Draft): string {
  return draft.agent ?? resumed(parley, draft)?.data.agent ?? agentFor('rescue');
}

/** Leaving a later step keeps the earlier ones. */
async function chooseAgent(parley: Parley, draft: Draft): Promise<RescueOptions | undefined> {
  const agent = await pickAgent(parley, 'Agent for This Rescue', agentOf(parley, draft));
  if (!agent) return undefined;
  const options = await optionsOf(parley, agent);
  const pick = async (wanted: string): Promise<string | undefined> => {
    const option = options.find(({ category, choices }) => category === wanted && choices.length > 1);
    return option && pickChoice(option);
  };
  return { agent, model: await pick('model'), effort: await pick('thought_level') };
}

async function chooseCheck({ context }: Parley, draft: Draft): Promise<RescueOptions | undefined> {
  const typed = await vscode.window.showInputBox({
    title: 'Check Command',
    prompt: 'The rescue is done only when this passes. It runs without asking, on the code that the agent wrote.',
    placeHolder: 'npm test',
    value: draft.check ?? context.workspaceState.get<string>(LAST_CHECK),
    ignoreFocusOut: true,
  });
  if (typed === undefined) return undefined;
  const check = typed.trim() || undefined;
  await context.workspaceState.update(LAST_CHECK, check);
  return { check };
}
