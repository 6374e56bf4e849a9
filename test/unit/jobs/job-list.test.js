import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { JobList } from '../../../src/jobs/job-list.ts';
import { fakeAgent } from '../../support/fake.js';
import { readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until } from '../../support/until.js';

const DONE = { state: 'completed', summary: 'Done' };
const DAY = 24 * 60 * 60 * 1000;
const untilAborted = async ({ signal }) => {
  if (!signal.aborted) await once(signal, 'abort');
  signal.throwIfAborted();
};

describe('the job list', () => {
  let storage, sessions, jobs, spec, agent;
  const open = (purpose = 'job') => sessions.open({ purpose, agent: 'fake', cwd: spec.cwd });
  const spend = (session, amount) =>
    session.reducer.reduce({ type: 'usage', used: 1, size: 9, cost: { amount, currency: 'USD' } });

  beforeEach(() => {
    agent = fakeAgent();
    storage = tempFolder();
    sessions = testSessions(testLauncher({ agents: { fake: agent.profile } }));
    jobs = new JobList(storage, sessions);
    spec = { kind: 'test', title: 'A job', cwd: tempFolder(), data: { n: 1 } };
  });
  afterEach(() => Promise.all([jobs.dispose(), sessions.dispose()]));

  it('stores the outcome, the data, and the transcript and cost of each session', async () => {
    const { id, ended } = await jobs.start(spec, async (context) => {
      for (const amount of [1, 2]) {
        const session = open();
        context.watch(session, `Pass ${amount}`);
        session.notice('info', `Notice ${amount}`);
        spend(session, amount);
      }
      await context.save({ data: { n: 2 } });
      return DONE;
    });
    await ended;
    const other = new JobList(storage, sessions);
    const job = await other.get(id);
    assert.deepEqual([job.state, job.data, job.cost.amount], ['completed', { n: 2 }, 3]);
    assert.equal((await other.threadOf(id, 1)).entries[0].title, 'Notice 2');
  });

  it('keeps the transcript and cost of an earlier run, and says when a message came too late', async () => {
    const work = async (context) => {
      const session = open();
      context.watch(session);
      spend(session, 1);
      await jobs.message(context.job.id, 'Late');
      return DONE;
    };
    const { id } = await (await jobs.start(spec, work)).ended;
    const { transcripts, cost, result } = await (await jobs.resume(id, work)).ended;
    assert.deepEqual([transcripts.map(({ label }) => label), cost.amount], [['Fake', 'Fake, run 2'], 2]);
    assert.match(result, /before its agent got the last message/);
  });

  it('fails a job that throws, and cancels one whose signal is aborted', async () => {
    const failing = await jobs.start(spec, () => Promise.reject(new Error('No luck')));
    assert.deepEqual([(await failing.ended).state, (await failing.ended).summary], ['failed', 'No luck']);
    const { id } = await jobs.start(spec, untilAborted);
    assert.equal((await jobs.cancel(id)).state, 'cancelled');
    const aborted = await jobs.start(spec, untilAborted, { signal: AbortSignal.abort() });
    assert.equal((await aborted.ended).state, 'cancelled');
  });

  it('waits while a session asks, and queues a message that the agent cannot take in mid-turn', async () => {
    const { id, ended } = await jobs.start(spec, async (context) => {
      const session = open();
      context.watch(session);
      await session.prompt(JSON.stringify([{ permission: { kind: 'execute' } }]));
      return { ...DONE, result: context.takeMessages().join() };
    });
    await until('the wait', () => jobs.all()[0].state === 'waiting');
    assert.equal(await jobs.message(id, 'One more thing'), 'queued');
    sessions.requests.list()[0].reply({ optionId: 'allow' });
    assert.equal((await ended).result, 'One more thing');
    await assert.rejects(jobs.message(id, 'Too late'), /not running/);
  });

  it('is linked from its chat, and ends with that only if told to', async () => {
    const chat = open('chat');
    const free = await jobs.start({ ...spec, chatId: chat.id }, untilAborted);
    const work = (context) => {
      const session = open();
      context.watch(session);
      spend(session, 0.5);
      return untilAborted(context);
    };
    const bound = await jobs.start({ ...spec, chatId: chat.id }, work, { endsWithChat: true });
    await chat.close();
    await bound.ended;
    assert.deepEqual(
      chat.thread.entries.map(({ jobId, status, cost }) => [jobId, status, cost?.amount]),
      [
        [free.id, 'running', undefined],
        [bound.id, 'cancelled', 0.5],
      ],
    );
  });

  it('keeps its link true in a chat that was closed and opened again', async () => {
    const chat = open('chat');
    const [early, late] = [
      await jobs.start({ ...spec, chatId: chat.id }, untilAborted),
      await jobs.start({ ...spec, chatId: chat.id }, untilAborted),
    ];
    const thread = structuredClone(chat.thread);
    await chat.close();
    await jobs.cancel(early.id);
    const again = sessions.open({ purpose: 'chat', agent: 'fake', cwd: spec.cwd, id: chat.id, thread });
    const statuses = () => again.thread.entries.map(({ status }) => status);
    await until('the end that it missed', () => statuses()[0] === 'cancelled');
    await jobs.dispose();
    await late.ended;
    assert.deepEqual(statuses(), ['cancelled', 'interrupted']);
  });

  it('shows a job as interrupted, with its output, once its window has closed', async () => {
    const { id, ended } = await jobs.start(spec, (context) => {
      const session = open();
      context.watch(session);
      session.reducer.reduce({ type: 'tool', id: '1', fields: { status: 'running' }, output: 'so far' });
      return untilAborted(context);
    });
    await jobs.dispose();
    await ended;
    fs.appendFileSync(path.join(jobs.files.dir(id), 'transcript-0.jsonl'), '\n{"offset":1,"pat');
    const next = new JobList(storage, sessions);
    const job = await next.get(id);
    const [{ text, status }] = (await next.threadOf(id)).entries;
    assert.deepEqual([job.state, text, status], ['interrupted', 'so far', 'cancelled']);
    const adopted = await next.adopt(id, async () => ({ summary: '1 file changed.' }));
    assert.deepEqual([adopted.state, adopted.summary], ['interrupted', 'Its window was closed. 1 file changed.']);
    assert.equal(await new JobList(storage, sessions).adopt(id, assert.fail), undefined);
  });

  it('leaves a job alone while another process runs it, and resumes it once when that is killed', async () => {
    const root = path.join(import.meta.dirname, '../../..');
    const url = (file) => pathToFileURL(path.join(root, file)).href;
    const script = `const { JobList } = await import('${url('src/jobs/job-list.ts')}');
      const jobs = new JobList(${JSON.stringify(storage)}, { on() {}, find() {} });
      console.log((await jobs.start(${JSON.stringify(spec)}, () => new Promise(() => {}))).id);
      process.stdin.resume();`;
    const args = ['--import', url('test/support/load-source.js'), '--input-type=module', '-e', script];
    const window = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    const id = String(await once(window.stdout, 'data')).trim();
    await jobs.refresh();
    assert.deepEqual([jobs.all()[0].state, jobs.runsHere(id)], ['running', false]);
    await assert.rejects(jobs.resume(id, untilAborted), /busy/);
    await assert.rejects(jobs.remove(id), /busy/);

    window.kill('SIGKILL');
    await until('the interruption', async () => (await jobs.get(id)).state === 'interrupted');
    const both = await Promise.allSettled([jobs, jobs].map((list) => list.resume(id, untilAborted)));
    assert.deepEqual(both.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
    assert.deepEqual((await jobs.cancel(id)).data, { n: 1 });
  });

  it('prunes old jobs, but never one with unapplied work', async () => {
    await (
      await jobs.start(spec, async () => DONE)
    ).ended;
    const kept = await (await jobs.start(spec, (context) => context.save({ unapplied: true }).then(() => DONE))).ended;
    await jobs.prune(Date.now() + 29 * DAY);
    assert.equal(jobs.all().length, 2);
    await jobs.prune(Date.now() + 31 * DAY);
    assert.deepEqual(fs.readdirSync(path.join(storage, 'jobs')), [kept.id]);
    await assert.rejects(jobs.remove(kept.id), /never applied/);
  });

  it('lists the rest beside a damaged job, and refuses one of a newer version', async () => {
    const newer = '{"version":99}';
    writeFiles(storage, { 'jobs/aaaaaaaaaaaa/job.json': newer, 'jobs/bbbbbbbbbbbb/job.json': '{"ver' });
    await (
      await jobs.start(spec, async () => DONE)
    ).ended;
    await jobs.refresh();
    assert.equal(jobs.all().length, 1);
    await assert.rejects(jobs.remove('aaaaaaaaaaaa'), /newer version/);
    await assert.rejects(jobs.remove('../jobs'), /no job/);
    assert.equal(readText(storage, 'jobs/aaaaaaaaaaaa/job.json'), newer);
  });
});
