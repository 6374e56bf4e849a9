// Teammates and the review loop as this window runs them.
import * as vscode from 'vscode';
import * as z from 'zod';
import { checked } from '../../agents/config/check.ts';
import type { Session } from '../../agents/session/session.ts';
import type { TeamHost } from '../../jobs/teammates/host.ts';
import { MAX_ROUNDS, ReviewLoop } from '../../jobs/teammates/review-loop.ts';
import type { TeamServer } from '../../jobs/teammates/server.ts';
import { SEVERITIES } from '../../model/review/report.ts';
import { changesOf } from '../changes/register.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { rescue } from '../rescue/run.ts';
import { review } from '../review/run.ts';

const loopSettings = z.object({
  agent: z.string(),
  rounds: z.int().min(1).max(MAX_ROUNDS),
  severity: z.enum(SEVERITIES),
});

export async function startServer(parley: Parley): Promise<TeamServer> {
  // The review loop has no need of the MCP SDK.
  const { TeamServer } = await import('../../jobs/teammates/server.ts');
  const server = new TeamServer(await hostOf(parley));
  parley.context.subscriptions.push(server);
  return server;
}

export async function loopFor(parley: Parley, chat: Session): Promise<ReviewLoop> {
  return new ReviewLoop(await hostOf(parley), chat, () => setting('reviewLoop', loopSettings));
}

async function hostOf(parley: Parley): Promise<TeamHost> {
  return {
    sessions: parley.sessions,
    launcher: parley.launcher.host,
    jobs: jobsOf(parley),
    checkpoints: (await changesOf(parley)).checkpoints,
    teammates: () => setting('teammates', z.array(z.string())),
    review: (options, extras) => review(parley, options, extras),
    rescue: (options, extras) => rescue(parley, options, extras),
  };
}

function setting<Value>(name: string, schema: z.ZodType<Value>): Value {
  return checked(schema, vscode.workspace.getConfiguration('parley').get(name), `parley.${name}`);
}
