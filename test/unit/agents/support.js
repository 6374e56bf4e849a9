import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../../support/folders.js';

/** The failure with which a promise rejects. */
export async function failureFrom(promise) {
  const error = await promise.then(
    () => assert.fail('It did not fail.'),
    (thrown) => thrown,
  );
  if (!error.failure) throw error;
  return error.failure;
}

/** A folder of executable files. */
export function programs(files) {
  const folder = tempFolder(files);
  for (const name of Object.keys(files)) fs.chmodSync(path.join(folder, name), 0o755);
  return folder;
}

/** Runs `work` as if on Windows. Only logic that asks `process.platform` each time is taken in. */
export async function asOnWindows(work) {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  try {
    return await work();
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
}
