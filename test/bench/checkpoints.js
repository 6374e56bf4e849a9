// What a checkpoint costs on a large repository, beside `git status` on the same files.
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Checkpoints } from '../../src/jobs/checkpoints/checkpoints.ts';
import { Sessions } from '../../src/agents/sessions.ts';
import { git, gitEnv, gitRepository, tempFolder, writeFiles } from '../support/folders.js';

const FILES = 50_000;
const CHANGED = 20;
const ROUNDS = 11;

const pathOf = (n) => `packages/p${n % 50}/src/m${Math.floor(n / 50) % 50}/file-${n}.ts`;
const textOf = (n, round = 0) => `export const value${n} = ${round};\n`.repeat(30);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

export async function measureCheckpoints() {
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [pathOf(n), textOf(n)]));
  const dir = gitRepository({ ...files, '.gitignore': 'node_modules\n' });
  writeFiles(dir, { 'node_modules/a/index.js': '' });
  // Git rereads files that are as new as its index, which would slow `git status` down unfairly.
  await setTimeout(1100);
  git(dir, 'status');

  const sessions = new Sessions({ log: console });
  const checkpoints = new Checkpoints(tempFolder(), sessions);
  const session = sessions.open({ purpose: 'chat', agent: 'none', cwd: dir });
  const first = await timed(() => checkpoints.prepare(session));
  const rounds = [];
  for (let round = 1; round <= ROUNDS; round++) {
    for (let n = 0; n < CHANGED; n++) writeFiles(dir, { [pathOf(n * 2473)]: textOf(n, round) });
    const status = await timed(() => promisify(execFile)('git', ['status', '--porcelain'], { cwd: dir, env: gitEnv }));
    const checkpoint = await timed(() =>
      checkpoints.beforeTurn(session, { at: 0, signal: new AbortController().signal }),
    );
    await checkpoints.afterTurn(session);
    rounds.push({ status, checkpoint });
  }
  if (session.thread.entries.length > 0) throw new Error(JSON.stringify(session.thread.entries[0]));
  const [status, checkpoint] = ['status', 'checkpoint'].map((key) => median(rounds.map((each) => each[key])));
  return {
    files: FILES,
    changed: CHANGED,
    firstMs: first,
    gitStatusMs: status,
    checkpointMs: checkpoint,
    ratio: checkpoint / status,
  };
}

if (process.argv[1] === import.meta.filename) console.table(await measureCheckpoints());
