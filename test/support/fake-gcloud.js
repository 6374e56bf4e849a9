// A gcloud that knows two projects and contacts nobody. Run as a program, it answers; imported, it installs itself.
import fs from 'node:fs';
import path from 'node:path';
import { readText, tempFolder, writeFiles } from './folders.js';

export const CREDENTIALS = '.config/gcloud/application_default_credentials.json';

/** `bin` is the folder to put on the PATH. Credentials work if their file says "fresh". */
export function fakeGcloud(bin = tempFolder()) {
  writeFiles(bin, { gcloud: `#!/bin/sh\nexec "${process.execPath}" "${import.meta.filename}" "${bin}" "$@"\n` });
  fs.chmodSync(path.join(bin, 'gcloud'), 0o755);
  return { bin, calls: () => (readText(bin, 'calls') ?? '').split('\n').filter(Boolean) };
}

if (process.argv[1] === import.meta.filename) {
  const [bin, ...args] = process.argv.slice(2);
  const home = process.env.HOME;
  const print = (value) => console.log(JSON.stringify(value));
  fs.appendFileSync(path.join(bin, 'calls'), `${args.join(' ')}\n`);
  const answers = {
    version: () => print({ 'Google Cloud SDK': '500.0.0' }),
    'config list': () => print({ core: { project: 'usual-project' }, compute: { region: 'europe-west9' } }),
    'projects list': () => print([{ projectId: 'usual-project' }, { projectId: 'other-project', name: 'Other' }]),
    'auth application-default login': () => writeFiles(home, { [CREDENTIALS]: 'fresh' }),
    'auth application-default print-access-token': () =>
      readText(home, CREDENTIALS) === 'fresh' ? console.log('made-up-access-token') : process.exit(1),
  };
  answers[args.filter((arg) => !arg.startsWith('--')).join(' ')]();
}
