import { Checkpoints } from '../../src/jobs/checkpoints/checkpoints.ts';
import { JobList } from '../../src/jobs/job-list.ts';
import { applyRescue } from '../../src/jobs/rescue/result.ts';
import { startRescue } from '../../src/jobs/rescue/start.ts';
import { tempFolder } from './folders.js';
import { testSessions } from './sessions.js';
import { until } from './until.js';

const SETTINGS = { agent: 'fake', tries: 3, approveCommands: false, setupCommand: '', copyIgnored: [] };

/** What one window has for running rescues. Another window is one more of these on the same `storage`. */
export function testRescues(launcher, { storage = tempFolder(), ...settings } = {}) {
  const sessions = testSessions(launcher);
  const checkpoints = new Checkpoints(storage, sessions);
  sessions.hooks.push(checkpoints);
  const jobs = new JobList(storage, sessions);
  const host = { jobs, sessions, checkpoints, storage, env: launcher.host.env, settings: { ...SETTINGS, ...settings } };
  const start = (request) => startRescue(request, host);
  return {
    ...host,
    start,
    run: async (request) => (await start(request)).ended,
    /** The oldest request that waits for the user. */
    pending: () => until('a request', () => sessions.requests.list()[0]),
    apply: (id, answer = 'mark') => applyRescue(host, id, (result) => applyOnDisk(checkpoints, result, answer)),
    dispose: () => Promise.all([jobs.dispose(), sessions.dispose()]),
  };
}

async function applyOnDisk({ decisions }, { store, base, result }, answer) {
  const done = await decisions.apply(
    store,
    base,
    result,
    { unsaved: async () => null, ask: async () => answer },
    'Rescue',
  );
  return done?.skipped.length === 0;
}
