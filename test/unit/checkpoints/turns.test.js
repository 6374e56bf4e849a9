import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Checkpoints } from '../../../src/jobs/checkpoints/checkpoints.ts';
import { runningDir } from '../../../src/jobs/checkpoints/running.ts';
import { readState } from '../../../src/snapshots/files.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until } from '../../support/until.js';
import { fakeDesk } from './desk.js';

const entries = (session, kind) => session.thread.entries.filter((entry) => entry.kind === kind);
const listedIn = (session) =>
  entries(session, 'changes').map(({ files }) => files.map(({ path, change }) => `${change} ${path}`));
const run = (session, ...steps) => session.prompt(JSON.stringify(steps.flat()));
const call = (toolCallId, fields) => ({
  update: { sessionUpdate: 'tool_call', toolCallId, title: toolCallId, ...fields },
});
const edit = (path, content) => [
  { write: path, content },
  call(path, { kind: 'edit', status: 'completed', locations: [{ path }] }),
];

describe('checkpoints around turns', () => {
  const agent = fakeAgent();
  const sessions = testSessions(testLauncher({ agents: { fake: agent.profile } }));
  const storage = tempFolder();
  const checkpoints = new Checkpoints(storage, sessions);
  sessions.hooks.push(checkpoints);
  after(() => sessions.dispose());

  const open = (cwd, setup) => sessions.open({ purpose: 'chat', agent: 'fake', cwd, ...setup });
  const undo = async (session, answer = 'skip') => {
    const desk = fakeDesk({ answer });
    await checkpoints.decisions.undo(
      entries(session, 'changes').map(({ changeSetId }) => ({ id: changeSetId })),
      desk,
    );
    return desk.asked;
  };
  const untilWritten = (dir, path) => until(`${path} is written`, () => readText(dir, path));

  it('lists and undoes what was changed with no tool call, in each folder once', async () => {
    const [dir, other] = [tempFolder({ a: '1\n', gone: 'x\n', 'inner/b': '' }), gitRepository()];
    const session = open(dir, { folders: [other, join(dir, 'inner')] });
    await run(session, { say: 'Nothing' });
    assert.deepEqual(listedIn(session), []);
    const writes = ['a', 'inner/b', join(other, 'c')].map((path) => ({ write: path, content: '2\n' }));
    await run(session, writes, { delete: 'gone' }, { crash: 1 });
    assert.deepEqual(listedIn(session), [['modified a', 'deleted gone', 'modified inner/b'], ['added c']]);
    assert.deepEqual(await undo(session), []);
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'gone'), readText(other, 'c')], ['1\n', 'x\n', undefined]);
    assert.deepEqual(entries(session, 'changes')[1].files, [
      { path: 'c', change: 'added', added: 1, removed: 0, state: 'undone' },
    ]);
  });

  it('keeps the list in a closed session’s thread up to date', async () => {
    const session = open(tempFolder());
    await run(session, edit('a', 'x'));
    await session.close();
    const [{ changeSetId: id }] = entries(session, 'changes');
    const state = () => entries(session, 'changes')[0].files[0].state;
    await checkpoints.decisions.keep({ id });
    await checkpoints.follow(session);
    assert.equal(state(), 'kept');
    await undo(session);
    assert.equal(state(), 'undone');
  });

  it('counts a teammate’s edits as its lead’s too', async () => {
    const dir = tempFolder();
    const [lead, teammate] = [open(dir), open(dir, { purpose: 'job' })];
    checkpoints.join(teammate, lead);
    const slow = run(lead, { write: 'own', content: 'x' }, { wait: 'helped' });
    await untilWritten(dir, 'own');
    await run(teammate, edit('help', 'x'));
    agent.release('helped');
    await slow;
    assert.deepEqual([await undo(lead), readdirSync(dir)], [[], []]);
  });

  it('says when an edit was made outside its folders, but not when one was only begun', async () => {
    const [made, begun] = ['made', 'begun'].map((name) => join(tempFolder(), name));
    const session = open(tempFolder());
    await run(
      session,
      edit(made, 'x'),
      call('b', { kind: 'edit', status: 'in_progress', locations: [{ path: begun }] }),
    );
    await run(session, edit('inside', 'x'));
    assert.deepEqual(
      entries(session, 'notice').map(({ title, text }) => [title, text]),
      [['One edited file cannot be undone', `${made} is outside the folders that have a checkpoint.`]],
    );
  });

  it('tells the next window, once, of a turn that was listed as its own closed', async () => {
    const dir = tempFolder();
    const session = open(dir);
    const stored = structuredClone(session.thread);
    void run(session, { write: 'cut', content: 'x' }, { hang: true });
    await untilWritten(dir, 'cut');
    await session.close();

    // Whether or not the list reached the stored chat.
    const told = [];
    const tell = (set, { id }) => id === session.id && told.push(set.id);
    checkpoints.on('listed', tell);
    for (const thread of [stored, session.thread]) {
      const again = open(dir, { id: session.id, thread });
      await checkpoints.catchUp(again.setup);
      assert.deepEqual(listedIn(again), [['added cut']]);
      await again.close();
    }
    checkpoints.off('listed', tell);
    assert.deepEqual(told, [entries(session, 'changes')[0].changeSetId]);
  });

  it('says when an edit names an ignored file', async () => {
    const dir = gitRepository({ '.gitignore': '.env\n' });
    const session = open(dir);
    await run(session, edit('.env', 'KEY=1'));
    assert.deepEqual(
      entries(session, 'notice').map(({ text }) => text),
      ['.env is ignored by git.'],
    );
    assert.deepEqual(await Promise.all(['.env', 'a'].map((path) => checkpoints.canRestore(session, join(dir, path)))), [
      false,
      true,
    ]);
  });

  it('shows a failed checkpoint before a chat’s turn runs, and runs no job without one', async () => {
    const own = testSessions(testLauncher({ agents: { fake: agent.profile } }));
    own.hooks.push(new Checkpoints(join(tempFolder({ file: '' }), 'file'), own));
    const [chat, job] = ['chat', 'job'].map((purpose) => own.open({ purpose, agent: 'fake', cwd: tempFolder() }));
    try {
      await run(chat, { say: 'Hello' });
      assert.deepEqual(
        chat.thread.entries.map(({ kind }) => kind),
        ['user', 'notice', 'message', 'turn'],
      );
      assert.match(chat.thread.entries[1].title, /^No checkpoint/);
      const { failure, text } = await run(job, { say: 'Hello' });
      assert.deepEqual([failure.title.split('.')[0], text], ['No checkpoint could be taken', '']);
    } finally {
      await own.dispose();
    }
  });

  it('lists background work when it ends', async () => {
    const dir = tempFolder();
    const session = open(dir);
    const ends = { update: { sessionUpdate: 'tool_call_update', toolCallId: 'build', status: 'completed' } };
    const later = [{ wait: 'built' }, ...edit('named', 'x'), { write: 'unnamed', content: 'x' }, ends];
    await run(session, call('build', { kind: 'execute', status: 'in_progress' }), { after: later });
    agent.release('built');
    await until('the changes are listed', () => listedIn(session).length > 0);
    assert.deepEqual(listedIn(session), [['added named', 'added unnamed']]);
    assert.deepEqual(await undo(session), ['unnamed: background']);
  });

  it('tells two chats’ changes apart where it can, and asks where it cannot', async () => {
    const dir = tempFolder();
    const [first, second] = [open(dir), open(dir)];
    const slow = run(first, edit('first', 'x'), { say: 'Edited' }, { wait: 'both' }, { write: 'late', content: 'x' });
    await until('the first edit', () => entries(first, 'message').length > 0);
    await run(second, edit('second', 'x'), { write: 'shell', content: 'x' });
    agent.release('both');
    await slow;
    assert.deepEqual(listedIn(first), [['added first', 'added late', 'added shell']]);
    assert.deepEqual(await undo(first), ['shell: otherTurn']);
    assert.deepEqual(readdirSync(dir), ['second', 'shell']);
  });

  it('asks about a file that one chat edited and another named in a command', async () => {
    const dir = tempFolder({ 'src/both.txt': '1\n2\n3\n' });
    const [first, second] = [open(dir), open(dir)];
    const slow = run(first, edit('src/both.txt', 'one\n2\n3\n'), { say: 'Edited' }, { wait: 'by command' });
    await until('the first edit', () => entries(first, 'message').length > 0);
    const sed = call('sed', { kind: 'execute', status: 'completed', rawInput: { command: 'sed -i 3d both.txt' } });
    await run(second, sed, { write: 'src/both.txt', content: 'one\n2\n' });
    agent.release('by command');
    await slow;
    assert.deepEqual(
      [await undo(first), await undo(second)],
      [['src/both.txt: otherTurn'], ['src/both.txt: otherTurn']],
    );
  });

  it('does not take an undo during another chat’s turn for that agent’s work', async () => {
    const dir = tempFolder({ a: '1\n' });
    const [first, second] = [open(dir), open(dir)];
    await run(first, edit('a', '2\n'));
    const slow = run(second, edit('b', 'x'), { wait: 'undone' });
    await untilWritten(dir, 'b');
    await undo(first);
    agent.release('undone');
    await slow;
    assert.deepEqual(listedIn(second), [['added b']]);
  });

  it('asks about what a chat in a folder below may have written', async () => {
    const dir = tempFolder({ 'inner/a': '1\n' });
    const [outer, inner] = [open(dir), open(join(dir, 'inner'))];
    const slow = run(outer, { write: 'b', content: 'x' }, { wait: 'below' });
    await untilWritten(dir, 'b');
    await run(inner, edit('a', '2\n'));
    agent.release('below');
    await slow;
    assert.ok((await undo(outer)).includes('inner/a: otherTurn'));
    assert.equal(readText(dir, 'inner/a'), '2\n');
  });

  it('does not take a save during the checkpoint before a turn for the agent’s work', async () => {
    const dir = tempFolder({ a: '1\n' });
    const [session, file] = [open(dir), join(dir, 'a')];
    const was = await readState(dir, 'a');
    const running = run(session, { write: 'a', content: 'mine\n' }, { write: 'b', content: 'x' });
    // The save is noted at once, and reaches the disk only after the checkpoint has read the file.
    while (!checkpoints.watches(file)) await setImmediate();
    assert.equal(await checkpoints.canRestore(session, file), false, 'the checkpoint is still being taken');
    checkpoints.noteUserEdit(file, was, { ...was, bytes: Buffer.from('mine\n') });
    await running;
    assert.deepEqual(listedIn(session), [['added b']]);
  });

  it('knows of another window’s turn, and lists that turn once the window has crashed', async () => {
    const dir = tempFolder();
    const session = open(dir, { id: 'crashing' });
    const hanging = run(session, { write: 'a', content: 'x' }, { hang: true });
    await untilWritten(dir, 'a');
    const notes = readdirSync(runningDir(storage)).map((name) => [
      name,
      JSON.parse(readText(runningDir(storage), name)),
    ]);
    const [name, note] = notes.find(([, { folders }]) => folders.includes(dir));
    const leftBy = (pid) => JSON.stringify({ ...note, pid });
    writeFiles(runningDir(storage), { 'other.json': leftBy(process.ppid) });
    await session.close();
    await hanging;
    assert.deepEqual(await undo(session), ['a: otherTurn']);

    writeFiles(runningDir(storage), { 'other.json': null, [name]: leftBy(spawnSync('git', ['version']).pid) });
    const reopened = open(dir, { id: 'crashing' });
    await checkpoints.prepare(reopened);
    await until('the changes are listed', () => listedIn(reopened).length > 0);
    assert.deepEqual(await undo(reopened, 'overwrite'), ['a: interrupted']);
    assert.deepEqual(readdirSync(dir), []);
  });
});
