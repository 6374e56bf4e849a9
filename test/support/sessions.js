import fs from 'node:fs/promises';
import path from 'node:path';
import { Sessions } from '../../src/agents/sessions.ts';

const diskFiles = {
  read: (file) => fs.readFile(file, 'utf8').catch(() => undefined),
  async write(file, text, onto) {
    const current = await this.read(file);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, current === undefined ? text : onto(current));
  },
};

/** Sessions as the extension has them, but with files on disk and the log in `.logged`. Dispose of it after the test. */
export function testSessions(launcher, { rules = [], timeouts = {}, files = diskFiles } = {}) {
  const logged = [];
  const write = (line) => logged.push(line);
  const sessions = new Sessions({
    launcher,
    files,
    log: { info: write, warn: write, error: write },
    version: '0.0.0',
    rules: () => rules,
    timeouts: () => ({ startMs: 100_000, stopMs: 30_000, idleMs: 600_000, ...timeouts }),
  });
  return Object.assign(sessions, { logged });
}
