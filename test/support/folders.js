import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The project's folder. */
export const root = path.resolve(import.meta.dirname, '../..');

let scratch;

/** A new folder that holds `files` and is removed when this process exits. */
export function tempFolder(files = {}) {
  if (!scratch) {
    scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'parley-')));
    process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  }
  const folder = fs.mkdtempSync(path.join(scratch, 't'));
  writeFiles(folder, files);
  return folder;
}

/** Writes `{ path: content }` under `folder`; `null` deletes. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.resolve(folder, name);
    if (content === null) {
      fs.rmSync(file, { recursive: true, force: true, maxRetries: 5 });
    } else {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    }
  }
}

/** A file's text, or undefined if there is no such file. */
export function readText(...segments) {
  const file = path.resolve(...segments);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
}

/** Keeps the developer's own git config, hooks and signing out of a test. */
export const gitEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
};

export function git(cwd, ...args) {
  return execFileSync('git', args, {
    cwd,
    env: gitEnv,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  }).trimEnd();
}

/** Writes `files`, commits the whole folder and returns the commit's id. */
export function commitFiles(folder, files, message = 'Change files') {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message', message);
  return git(folder, 'rev-parse', 'HEAD');
}

/** A repository with `files` in one commit on `main`. */
export function gitRepository(files = {}, folder = tempFolder()) {
  git(folder, 'init', '--initial-branch=main');
  commitFiles(folder, files, 'Start');
  return folder;
}
