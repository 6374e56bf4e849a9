// The one way to start a rescue, whether for a command, a teammate or another extension.
import { relative } from 'node:path';
import { wrongOptions } from '../../model/options.ts';
import type { JobList } from '../job-list.ts';
import type { StartedJob, Work } from '../job.ts';
import { investigate } from './investigate.ts';
import { paragraphs } from './prompts.ts';
import { repair } from './repair.ts';
import {
  isRescue,
  type RescueData,
  type RescueHost,
  type RescueJob,
  type RescueRequest,
  type RescueRun,
  saveData,
} from './rescue.ts';

const TITLE_LENGTH = 70;

/** Rejects only for a request that makes no sense. Whatever goes wrong later is in the job. */
export async function startRescue(request: RescueRequest, host: RescueHost): Promise<StartedJob<RescueData>> {
  const { problem, cwd, chatId, model, effort, skill, check } = request;
  if (request.resume) return resume(await earlierRescue(request, host.jobs), request, host);
  if (!problem) throw wrongOptions('problem: Say what the rescue is to solve.');
  const data: RescueData = {
    place: placeOf(request) ?? 'tree',
    problem,
    agent: request.agent ?? host.settings.agent,
    model,
    effort,
    skill,
    check,
    tries: request.tries ?? host.settings.tries,
    strict: request.permissions !== undefined,
    attachments: request.attachments ?? [],
  };
  const spec = { kind: 'rescue', title: titleOf(data), cwd, chatId, data };
  return host.jobs.start(spec, (context) => perform({ context, request, host }), request);
}

export function lastRescue(jobs: JobList, cwd: string): RescueJob | undefined {
  return jobs
    .all()
    .filter(isRescue)
    .find((job) => relative(job.cwd, cwd) === '');
}

function perform(run: RescueRun): ReturnType<Work> {
  return run.context.job.data.place === 'locked' ? investigate(run) : repair(run);
}

function placeOf({ investigate: locked, background }: RescueRequest): RescueData['place'] | undefined {
  if (locked) return 'locked';
  return background ? 'copy' : undefined;
}

async function earlierRescue({ resume: id, cwd }: RescueRequest, jobs: JobList): Promise<RescueJob> {
  if (id === true) await jobs.refresh();
  const job = typeof id === 'string' ? await jobs.get(id) : lastRescue(jobs, cwd);
  if (job && isRescue(job)) return job;
  throw new Error(id === true ? `There is no earlier rescue in ${cwd} to resume.` : `There is no rescue "${id}".`);
}

async function resume(job: RescueJob, request: RescueRequest, host: RescueHost): Promise<StartedJob<RescueData>> {
  const { place } = job.data;
  if ((placeOf(request) ?? place) !== place || (request.check && place === 'locked')) {
    const where = { tree: 'in the working tree', copy: 'in the background', locked: 'as an investigation' }[place];
    throw new Error(`"${job.title}" can only be resumed ${where}. Start a new rescue instead.`);
  }
  const work: Work<RescueData> = async (context) => {
    const run = { context, request, host };
    await saveData(run, resumed(context.job.data, request));
    return perform(run);
  };
  return host.jobs.resume(job.id, work, request);
}

function resumed(data: RescueData, request: RescueRequest): Partial<RescueData> {
  const { agent = data.agent, skill = data.skill, check = data.check, tries = data.tries } = request;
  // One agent's models mean nothing to another.
  const kept = agent === data.agent ? data : undefined;
  const { model = kept?.model, effort = kept?.effort } = request;
  const unsent = data.attachments && [...data.attachments, ...(request.attachments ?? [])];
  return {
    agent,
    model,
    effort,
    skill,
    check,
    tries,
    problem: paragraphs([data.problem, request.problem]),
    strict: data.strict || request.permissions !== undefined,
    attachments: unsent && [...new Map(unsent.map((attachment) => [attachment.id, attachment])).values()],
  };
}

function titleOf({ place, problem }: RescueData): string {
  const [line = ''] = problem.trim().split(/[\r\n]/, 1);
  const brief = line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH).toWellFormed().trimEnd()}…` : line;
  return `${place === 'locked' ? 'Investigate' : 'Rescue'}: ${brief}`;
}
