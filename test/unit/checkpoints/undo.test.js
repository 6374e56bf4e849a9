import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { listed, loadChangeSet, recordsDir, saveChangeSet } from '../../../src/jobs/checkpoints/change-set.ts';
import { Decisions } from '../../../src/jobs/checkpoints/decisions.ts';
import { FileHunks } from '../../../src/jobs/checkpoints/hunks.ts';
import { Span } from '../../../src/jobs/checkpoints/span.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { createCopy } from '../../../src/snapshots/copies.ts';
import { PartlyWritten, readState } from '../../../src/snapshots/files.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { commitFiles, git, gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { stateOf } from '../snapshots/folder-state.js';
import { fakeDesk } from './desk.js';

const storage = tempFolder();
const decisions = new Decisions(storage);
const lines = (text) => text.replaceAll(' ', '\n') + '\n';
const states = async (id) => listed((await loadChangeSet(storage, id)).set).map(({ state }) => state);

/** Runs `act` as a turn, and returns the id of its change set. `save` writes as the user does in the editor. */
async function turn(dir, act) {
  const store = await openStore(storage, dir);
  const span = new Span(store, await capture(store), 0, 'turn');
  const save = async (path, text) => {
    const was = await readState(dir, path);
    writeFiles(dir, { [path]: text });
    span.userEdits.note(path, was, await readState(dir, path));
  };
  await (typeof act === 'function' ? act(save) : writeFiles(dir, act));
  const [set] = await span.end(await capture(store));
  if (set) await saveChangeSet(storage, set);
  return set?.id;
}

describe('undo', () => {
  it('keeps what the user wrote afterwards, without asking, and can be taken back', async () => {
    const dir = tempFolder({ a: lines('1 2 3'), gone: 'x' });
    const id = await turn(dir, { a: lines('A 2 3'), gone: null, 'new/b': 'b' });
    writeFiles(dir, { a: lines('A U 3') });
    const before = stateOf(dir);
    const ticket = await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual(
      [readText(dir, 'a'), readText(dir, 'gone'), readText(dir, 'new/b')],
      [lines('1 U 3'), 'x', undefined],
    );
    assert.deepEqual(await states(id), ['undone', 'undone', 'undone']);
    await decisions.redo(ticket, fakeDesk());
    assert.deepEqual(stateOf(dir), before);
    assert.deepEqual(await states(id), ['open', 'open', 'open']);
  });

  it('asks about an overlap, and does as it is told', async () => {
    const dir = tempFolder({ a: '1\n', b: '1\n' });
    const id = await turn(dir, { a: 'A\n', b: 'A\n' });
    writeFiles(dir, { a: 'U\n' });
    const marked = '<<<<<<< Your version\nU\n=======\n1\n>>>>>>> Before the agent\n';
    const outcomes = [
      [null, 'U\n', 'A\n'],
      ['skip', 'U\n', '1\n'],
      ['mark', marked, '1\n'],
      ['overwrite', '1\n', '1\n'],
    ];
    for (const [answer, ...expected] of outcomes) {
      const desk = fakeDesk({ answer });
      await decisions.undo([{ id }], desk);
      assert.deepEqual(desk.asked, ['a: overlap']);
      assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], expected);
      await decisions.redo({ selections: [{ id }] }, fakeDesk());
      assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], ['U\n', 'A\n']);
    }
  });

  it('goes hunk by hunk, and spares what was kept until nothing else is left', async () => {
    const dir = tempFolder({ a: lines('1 2 3 4 5') });
    const id = await turn(dir, { a: lines('A 2 B B 4') });
    await decisions.keep({ id, path: 'a', hunk: 0 });
    const ticket = await decisions.undo([{ id, path: 'a', hunk: 1 }], fakeDesk());
    assert.equal(readText(dir, 'a'), lines('A 2 3 4'));
    await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual([readText(dir, 'a'), await states(id)], [lines('A 2 3 4 5'), ['kept']]);
    await decisions.undo([{ id }], fakeDesk());
    assert.deepEqual([readText(dir, 'a'), await states(id)], [lines('1 2 3 4 5'), ['undone']]);
    await decisions.redo(ticket, fakeDesk());
    assert.equal(readText(dir, 'a'), lines('A 2 B B 4'));
    assert.deepEqual((await loadChangeSet(storage, id)).set.files[0].marks, ['kept', 'open', 'open']);
  });

  it('finds hunks again after the user has typed, and drops one that was rewritten', () => {
    const state = (text) => ({ bytes: Buffer.from(lines(text)), mode: 0o644, link: false });
    const hunks = new FileHunks({ path: 'a', from: state('1 2 3 4 5 6'), to: state('A 2 B C 4 6') });
    const place = (marks, text) =>
      hunks.place(marks, state(text).bytes).map(({ index, start, end }) => [index, start, end]);
    assert.deepEqual(place(['open'], 'A 2 B C 4 6'), [
      [0, 0, 1],
      [1, 2, 4],
      [2, 5, 5],
    ]);
    assert.deepEqual(place(['open'], 'U U 2 B U C 4 6'), [
      [1, 3, 6],
      [2, 7, 7],
    ]);
    assert.deepEqual(place(['kept', 'undone', 'open'], 'A 2 3 4 6'), [[2, 4, 4]]);
  });

  it('leaves out what the user saved during the turn, and asks if that was on the agent’s lines', async () => {
    const dir = tempFolder({ both: lines('1 2 3'), mine: '1\n', same: '1\n' });
    const id = await turn(dir, async (save) => {
      await save('mine', 'U\n');
      writeFiles(dir, { both: lines('A 2 3'), same: 'A\n' });
      await save('both', lines('A 2 U'));
      await save('same', 'AU\n');
    });
    const { set } = await loadChangeSet(storage, id);
    assert.deepEqual(
      set.files.map(({ path, added }) => [path, added]),
      [
        ['both', 1],
        ['same', 1],
      ],
    );
    const desk = fakeDesk({ answer: 'skip' });
    await decisions.undo([{ id }], desk);
    assert.deepEqual(desk.asked, ['same: edited']);
    assert.deepEqual(
      ['both', 'mine', 'same'].map((path) => readText(dir, path)),
      [lines('1 2 U'), 'U\n', 'AU\n'],
    );
  });

  it('keeps unsaved text, whether it is newer or older than the agent’s change', async () => {
    const dir = tempFolder({ newer: lines('1 2 3'), older: lines('1 2 3') });
    const id = await turn(dir, { newer: lines('A 2 3'), older: lines('A 2 3'), made: 'A\n' });
    const unsaved = {
      [join(dir, 'newer')]: lines('A 2 U'),
      [join(dir, 'older')]: lines('1 2 U'),
      [join(dir, 'made')]: 'A\nU\n',
    };
    const desk = fakeDesk({ unsaved, answer: 'skip' });
    await decisions.undo([{ id }], desk);
    assert.deepEqual(desk.asked, ['made: overlap']);
    assert.deepEqual(Object.values(desk.texts), [lines('1 2 U'), lines('1 2 U'), 'A\nU\n']);
    assert.deepEqual(
      ['newer', 'older', 'made'].map((path) => readText(dir, path)),
      [lines('1 2 3'), lines('1 2 3'), 'A\n'],
    );
  });

  it('does not write over a file that has changed under its unsaved text', async () => {
    const dir = tempFolder({ a: lines('1 2 3') });
    const id = await turn(dir, { a: lines('A 2 3') });
    writeFiles(dir, { a: lines('elsewhere 2 3') });
    const desk = fakeDesk({ unsaved: { [join(dir, 'a')]: lines('A 2 U') } });
    await decisions.undo([{ id }], desk);
    assert.deepEqual([desk.texts[join(dir, 'a')], readText(dir, 'a')], [lines('1 2 U'), lines('elsewhere 2 3')]);
  });

  it('says that it has changed some files, when unsaved text then cannot be replaced', async () => {
    const dir = tempFolder({ a: '1\n', b: '1\n' });
    const id = await turn(dir, { a: '2\n', b: '2\n' });
    const desk = fakeDesk({ unsaved: { [join(dir, 'b')]: '2\nU\n' } });
    desk.replaceUnsaved = () => Promise.reject(new Error('b has just changed.'));
    await assert.rejects(decisions.undo([{ id }], desk), PartlyWritten);
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], ['1\n', '2\n']);
  });

  it('reaches a turn from before the folder became a SHA-256 repository, and one from after', async () => {
    const dir = tempFolder({ a: '1\n', b: '1\n' });
    const first = await turn(dir, { a: '2\n' });
    git(dir, 'init', '--object-format=sha256');
    const second = await turn(dir, { b: '2\n' });
    assert.equal((await openStore(storage, dir)).objectFormat, 'sha256');
    await decisions.undo([{ id: first }, { id: second }], fakeDesk());
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], ['1\n', '1\n']);
  });

  it('goes back over several turns at once, and forward again', async () => {
    const dir = tempFolder({ a: '1\n' });
    const selections = [
      { id: await turn(dir, { a: '2\n', b: 'b\n' }) },
      { id: await turn(dir, { a: '3\n', b: null }) },
    ];
    const ticket = await decisions.undo(selections, fakeDesk());
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], ['1\n', undefined]);
    await decisions.redo(ticket, fakeDesk());
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'b')], ['3\n', undefined]);
  });

  it('asks when HEAD has moved, during the turn or since', async () => {
    const dir = gitRepository({ a: '1\n' });
    const during = await turn(dir, () => commitFiles(dir, { a: '2\n' }));
    const desk = fakeDesk();
    await decisions.undo([{ id: during }], desk);
    const since = await turn(dir, { b: 'b\n' });
    commitFiles(dir, {});
    await decisions.undo([{ id: since }], desk);
    assert.deepEqual(desk.asked, ['a: headMoved', 'b: headMoved']);
  });

  it('never deletes a file that was ignored at either checkpoint', async () => {
    const dir = gitRepository({ '.gitignore': '.env\n' });
    writeFiles(dir, { '.env': 'secret', 'notes.txt': 'mine' });
    const id = await turn(dir, { '.gitignore': 'notes.txt\nout\n', 'out/a': 'built' });
    await decisions.undo([{ id }], fakeDesk());
    const paths = ['.gitignore', '.env', 'notes.txt', 'out/a'];
    assert.deepEqual(
      paths.map((path) => readText(dir, path)),
      ['.env\n', 'secret', 'mine', 'built'],
    );
  });

  it('applies a copy’s changes to a tree that has moved on, and undoes that', async () => {
    const dir = tempFolder({ a: lines('1 2 3'), b: '1\n', bin: '\0' });
    const store = await openStore(storage, dir);
    const [{ tree }, copy] = [await capture(store), tempFolder()];
    await createCopy(store, tree, copy);
    writeFiles(copy, { a: lines('A 2 3'), b: 'A\n', bin: '\0A', c: 'new\n' });
    writeFiles(dir, { a: lines('1 2 U'), b: 'U\n', bin: '\0U' });
    const before = stateOf(dir);
    const to = { tree: (await capture(store, copy)).tree };
    const { marked, skipped, set } = await decisions.apply(store, { tree }, to, fakeDesk({ answer: 'mark' }), 'Rescue');
    assert.deepEqual([marked, skipped], [[join(dir, 'b')], [join(dir, 'bin')]]);
    assert.deepEqual([readText(dir, 'a'), readText(dir, 'c')], [lines('A 2 U'), 'new\n']);
    await decisions.undo([{ id: set.id }], fakeDesk());
    assert.deepEqual(stateOf(dir), before);
  });

  it('says so when a change set is gone, and refuses one from a newer version', async () => {
    await assert.rejects(decisions.undo([{ id: 'gone' }], fakeDesk()), /no longer kept/);
    writeFiles(recordsDir(storage), { 'future.json': '{"version":2}' });
    await assert.rejects(decisions.keep({ id: 'future' }), /newer version/);
  });

  it('removes exactly the agent’s edits or reports a conflict, and redo restores every byte', async () => {
    // Each side may keep, replace, drop or add to each line. All lines differ, so one result is right.
    const edit = fc.constantFrom('keep', 'keep', 'keep', 'keep', 'keep', 'replace', 'drop', 'add');
    const file = fc.record({
      eol: fc.constantFrom('\n', '\r\n'),
      rows: fc.array(fc.record({ agent: edit, user: edit }), { maxLength: 6 }),
      fate: fc.constantFrom('edited', 'edited', 'edited', 'created', 'deleted'),
      savedInTurn: fc.boolean(),
    });
    const edited = (how, line, who) => ({ keep: [line], replace: [who], drop: [], add: [line, who] })[how];
    const textOf = ({ eol, rows }, sides) => {
      const all = rows.flatMap((row, n) =>
        sides.reduce(
          ([first, ...rest], side) => (first ? [...edited(row[side], first, `${side} \xe9${n}`), ...rest] : []),
          [`line ${n}`],
        ),
      );
      return Buffer.from(all.map((line) => line + eol).join(''), 'latin1');
    };
    const clash = ({ agent, user }) => user !== 'keep' && agent !== 'keep';
    let exact = 0;

    const property = fc.asyncProperty(fc.array(file, { minLength: 12, maxLength: 12 }), async (specs) => {
      const version = (sides, without) =>
        Object.fromEntries(specs.map((spec, n) => [n, spec.fate === without ? null : textOf(spec, sides)]));
      const dir = tempFolder(version([], 'created'));
      const last = version(['agent', 'user'], 'deleted');
      const id = await turn(dir, async (save) => {
        writeFiles(dir, version(['agent'], 'deleted'));
        for (const [n, spec] of specs.entries()) if (spec.savedInTurn && last[n]) await save(`${n}`, last[n]);
      });
      writeFiles(dir, last);
      const before = stateOf(dir);
      const desk = fakeDesk({ answer: 'overwrite' });
      const ticket = await decisions.undo([{ id }], desk);
      for (const [n, spec] of specs.entries()) {
        if (desk.asked.some((question) => question.startsWith(`${n}:`))) {
          assert.ok(
            spec.rows.some(({ user }) => user !== 'keep'),
            'asked although the user changed nothing',
          );
        } else if (spec.fate !== 'edited' || !spec.rows.some(clash)) {
          const expected = spec.fate === 'created' ? undefined : textOf(spec, spec.fate === 'edited' ? ['user'] : []);
          // Nothing says whether a line that comes back goes above or below one that the user added in its place.
          const unordered = spec.rows.some(({ agent }, at) => agent === 'drop' && spec.rows[at - 1]?.user === 'add');
          const linesOf = (bytes) => bytes?.toString('latin1').split('\n')[unordered ? 'sort' : 'slice']();
          assert.deepEqual(linesOf((await readState(dir, `${n}`))?.bytes), linesOf(expected), `file ${n}`);
          exact++;
        }
      }
      await decisions.redo(ticket, fakeDesk());
      assert.deepEqual(stateOf(dir), before);
    });
    await fc.assert(property, { seed: 4, numRuns: 20, endOnFailure: true });
    assert.ok(exact > 80);
  });
});
