import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../../support/folders.js';
import { until } from '../../support/until.js';

const run = (program, ...args) => execFileSync(program, args, { stdio: 'pipe' });

/** Gives each test a way to mount small disks of its own. Where that is not allowed, the test is skipped and says why. */
export function useDisks() {
  const mounted = [];
  afterEach(() => mounted.splice(0).forEach((dir) => run('umount', '--lazy', dir)));

  return (context, dir = tempFolder()) => {
    try {
      run('mount', '-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', dir);
    } catch {
      context.test.title += ' (skipped: mounting a tmpfs takes root on Linux)';
      context.skip();
    }
    mounted.push(dir);
    const filler = path.join(dir, 'filler');
    return {
      dir,
      /** Leaves `free` bytes. */
      fill(free = 0) {
        const { bavail, bsize } = fs.statfsSync(dir);
        fs.appendFileSync(filler, Buffer.alloc(bavail * bsize - free));
      },
      empty: () => fs.rmSync(filler),
      /** Refused for as long as a file is open for writing. */
      remount: (how) => until(`the disk to be ${how}`, () => run('mount', '-o', `remount,${how}`, dir)),
    };
  };
}
