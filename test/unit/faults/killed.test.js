import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { startChild } from '../../../src/agents/processes/child.ts';
import { Decisions } from '../../../src/jobs/checkpoints/decisions.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { readFile } from '../../../src/snapshots/trees.ts';
import { git, gitRepository, readText, root, tempFolder, writeFiles } from '../../support/folders.js';
import { agentSaying, installer } from '../../support/installing.js';
import { agentRegistry } from '../../support/registry.js';
import { bareEnv } from '../../support/scripted-model/offline.js';
import { untilGone } from '../../support/until.js';
import { fakeDesk } from '../checkpoints/desk.js';
import { pathsIn, stateOf } from '../snapshots/folder-state.js';
import { turnThatWrites } from './turns.js';

const OLD = { '.gitignore': '*.tmp\n', 'a.txt': 'old a', 'b.txt': 'old b', 'c.txt': 'old c' };
const NEW = { 'a.txt': 'new a', 'b.txt': 'new b', 'c.txt': null, 'd.txt': 'new d' };

/** Returns what the host printed. */
async function killedIn(work) {
  const loader = pathToFileURL(path.join(root, 'test/support/load-source.js')).href;
  const args = ['--import', loader, path.join(import.meta.dirname, 'doomed-host.js'), JSON.stringify(work)];
  const env = { ...bareEnv(tempFolder()), PATH: process.env.PATH, TMPDIR: tempFolder() };
  const { failed, stdout, stderr } = await execa(process.execPath, args, { env, extendEnv: false, reject: false });
  assert.ok(failed && !/Error/.test(stderr), `It was not killed. ${stderr}`);
  return stdout;
}

describe('a host that is killed', () => {
  let storage, dir, store, decisions, before;
  const texts = () => ['a', 'b', 'c', 'd'].map((name) => readText(dir, `${name}.txt`));

  beforeEach(async () => {
    [storage, dir] = [tempFolder(), tempFolder(OLD)];
    [store, decisions, before] = [await openStore(storage, dir), new Decisions(storage), stateOf(dir)];
  });

  it('in a checkpoint leaves the earlier ones, and the next one right', async () => {
    const { id } = await turnThatWrites(storage, dir, NEW);
    writeFiles(dir, { '.gitignore': 'other\n' });
    await killedIn({ task: 'checkpoint', fatal: 'state.json', storage, dir });
    assert.equal(String(await readFile(store, (await capture(store)).tree, '.gitignore')), 'other\n');
    await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual(texts(), ['old a', 'old b', 'old c', undefined]);
  });

  it('in a checkpoint leaves every .git, index, stash and ignored file as it was, and so does an undo', async () => {
    dir = gitRepository(OLD);
    git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', gitRepository({ x: 'x' }), 'sub');
    fs.renameSync(gitRepository({ y: 'y' }), path.join(dir, 'nested'));
    writeFiles(dir, { 'nested/y': 'stashed', 'b.txt': 'stashed', 'mine.tmp': 'ignored' });
    git(path.join(dir, 'nested'), 'stash');
    git(dir, 'stash', 'push', 'b.txt');
    const theirs = () => Object.entries(stateOf(dir, { times: true })).filter(([file]) => /\.git\b|\.tmp$/.test(file));
    const [whole, untouched] = [stateOf(dir), theirs()];
    await killedIn({ task: 'checkpoint', fatal: 'state.json', storage, dir });
    const { id } = await turnThatWrites(storage, dir, { ...NEW, 'sub/x': 'new', 'nested/y': null });
    await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual([stateOf(dir), theirs()], [whole, untouched]);
  });

  it('in an undo leaves whole files, and an undo that can be finished and taken back', async () => {
    const { id } = await turnThatWrites(storage, dir, NEW);
    const after = stateOf(dir);
    await killedIn({ task: 'undo', fatal: 'b.txt', storage, id });
    assert.deepEqual(texts(), ['old a', 'new b', undefined, undefined]);
    assert.deepEqual(await pathsIn(store, (await capture(store)).tree), ['.gitignore', 'a.txt', 'b.txt']);
    const ticket = await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual(stateOf(dir), before, 'the checkpoint has cleared the drafts away');
    await decisions.redo(ticket, fakeDesk());
    assert.deepEqual(stateOf(dir), after);
  });

  it('in an apply leaves whole files, and a change that can be undone or applied again', async () => {
    const { before: from, after: to } = await turnThatWrites(storage, dir, NEW);
    writeFiles(dir, { ...OLD, 'd.txt': null });
    const id = await killedIn({ task: 'apply', fatal: 'b.txt', storage, dir, from, to });
    assert.deepEqual(texts(), ['new a', 'old b', undefined, undefined]);
    await decisions.undo([{ id }], fakeDesk());
    await capture(store);
    assert.deepEqual(stateOf(dir), before);
    await decisions.apply(store, from, to, fakeDesk(), '');
    assert.deepEqual(texts(), ['new a', 'new b', undefined, 'new d']);
  });

  it('at the last step of an install leaves the old version in use', async () => {
    const server = await agentRegistry();
    try {
      const user = installer(server, { storage });
      server.listBinary('tool', '1.0.0', agentSaying('one'));
      await user.install('tool');
      server.listBinary('tool', '2.0.0', agentSaying('two'));
      await killedIn({ task: 'install', fatal: 'installed.json', storage, url: server.url });
      assert.equal(await user.ask('tool'), 'one');
      await user.install('tool');
      assert.equal(await user.ask('tool'), 'two');
    } finally {
      server.close();
    }
  });
});

describe('an agent that ends before its engine', () => {
  it('leaves no command that the engine started in a group of its own', async function () {
    // Windows cannot trace the children of a process that has ended.
    if (process.platform === 'win32') this.skip();
    const spawning = (code, options) =>
      `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(code)}], ${JSON.stringify(options)})`;
    const engine = `console.log(${spawning('setInterval(() => {}, 1000)', { detached: true, stdio: 'ignore' })}.pid)`;
    const adapter = `${spawning(engine, {})}.stdout.once('data', (pid) => process.stdout.write(pid, process.exit))`;
    const child = startChild(process.execPath, ['-e', adapter], { cwd: tempFolder(), env: {} });
    await untilGone(Number((await child.stdout.toArray()).join('')));
  });
});
