// A large repository, and `git status` on it as the yardstick.
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { commitFiles, git, gitEnv, gitRepository, writeFiles } from '../support/folders.js';
import { timed } from './clocks.js';

const CHANGED = 20;

const pathOf = (n) => `packages/p${n % 50}/src/m${Math.floor(n / 50) % 50}/file-${n}.ts`;
const textOf = (n, round = 0) => `export const value${n} = ${round};\n`.repeat(30);

export async function largeRepository(length) {
  const files = Object.fromEntries(Array.from({ length }, (_, n) => [pathOf(n), textOf(n)]));
  const dir = gitRepository({ '.gitignore': 'node_modules\n' });
  // Left to itself, git would pack the objects in the background, during the timings.
  git(dir, 'config', 'gc.auto', '0');
  commitFiles(dir, files);
  git(dir, 'repack', '-adq');
  writeFiles(dir, { 'node_modules/a/index.js': '' });
  // Git rereads files that are as new as its index, which would slow `git status` down unfairly.
  await setTimeout(1100);
  git(dir, 'status');
  return {
    dir,
    changed: CHANGED,
    change: (round) => {
      for (let n = 0; n < CHANGED; n++) writeFiles(dir, { [pathOf((n * 2473) % length)]: textOf(n, round) });
    },
    timeStatus: () => timed(() => promisify(execFile)('git', ['status', '--porcelain'], { cwd: dir, env: gitEnv })),
  };
}
