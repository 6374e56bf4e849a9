// Runs the checks and the suites side by side. Arguments name the ones to run; the default is all.
import os from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { chromiumPath, codeServerPath, usesCodeServer } from '../support/programs.js';

const MOCHA = ['mocha', '--forbid-only', '--reporter', './test/tools/reporter.js'];
const mocha = (suite) => [...MOCHA, `test/${suite}/**/*.test.js`];

// The longest starts first, and the others share the remaining cores, quickest feedback first.
const SUITES = {
  workbench: mocha('workbench'),
  lint: ['npm', 'run', '--silent', 'lint'],
  format: ['oxfmt', '--check'],
  types: ['npm', 'run', '--silent', 'types'],
  unit: mocha('unit'),
  agents: mocha('agents'),
  host: ['node', 'test/tools/host.js'],
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !(name in SUITES));
if (unknown.length) {
  console.error(`No suite is called ${unknown.join(' or ')}. Choose from: ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}
const names = Object.keys(SUITES).filter((name) => !asked.length || asked.includes(name));

/** A check counts only when it fails, and so does a suite that dies before it reports. */
async function run(name, [command, ...args] = SUITES[name]) {
  console.log(`Running ${name}…`);
  const live = names.length === 1;
  const stream = live ? ['pipe', 'inherit'] : 'pipe';
  const result = await execa(command, args, {
    preferLocal: true,
    reject: false,
    all: true,
    stdin: 'ignore',
    stdout: stream,
    stderr: stream,
  });
  const output = stripVTControlCharacters(result.all || (result.shortMessage ?? ''));
  if (!live) console.log(`\n=== ${name} ===\n${output}\n`);
  const count = (word) => Number([...output.matchAll(new RegExp(`^ {2}(\\d+) ${word}`, 'gm'))].at(-1)?.[1] ?? 0);
  return {
    name,
    passed: count('passing'),
    failed: count('failing') || Number(result.failed),
    seconds: result.durationMs / 1000,
    failedFiles: [...output.matchAll(/^Failed file: (.*), after (\d+) passed$/gm)].map(([, file, passed]) => ({
      file,
      passed: Number(passed),
    })),
  };
}

/** The editor redraws under the pointer now and then, so a workbench file that fails gets a second run, and is named. */
async function runWithSecondTry(name) {
  const first = await run(name);
  if (name !== 'workbench' || first.failedFiles.length === 0) return first;
  const files = first.failedFiles.map(({ file }) => file);
  const second = await run(name, [...MOCHA, ...files]);
  const elsewhere = first.failedFiles.reduce((passed, file) => passed - file.passed, first.passed);
  const note = `; run a second time: ${files.join(', ')}`;
  return { ...second, passed: elsewhere + second.passed, seconds: first.seconds + second.seconds, note };
}

if (usesCodeServer() && names.some((name) => name === 'workbench' || name === 'host')) {
  // Installed here, once, rather than by two suites at the same time.
  codeServerPath();
  chromiumPath();
}

const queue = [...names];
const results = [];
// Desktop windows take the keyboard focus from each other.
const lanes = usesCodeServer() ? Math.min(os.availableParallelism(), 4) : 1;
await Promise.all(
  Array.from({ length: lanes }, async () => {
    while (queue.length) results.push(await runWithSecondTry(queue.shift()));
  }),
);

for (const { name, passed, failed, seconds, note = '' } of results) {
  const outcome = failed ? `FAILED (${failed})` : passed ? `ok (${passed})` : 'ok';
  console.log(`${name.padEnd(10)}${seconds.toFixed(1).padStart(7)} s  ${outcome}${note}`);
}
const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') ? 1 : 0;
