import assert from 'node:assert/strict';
import { Shelf } from '../../../src/jobs/review/shelf.ts';
import { readText, tempFolder } from '../../support/folders.js';
import { finding, report } from './samples.js';

describe('stored reviews', () => {
  it('come back as they were, past files that are damaged or of a newer version', async () => {
    const newer = '{ "version": 99 }';
    const dir = tempFolder({ 'newer.json': newer, 'cut.json': '{ "vers', 'other.json': '{ "version": 1 }' });
    const warnings = [];
    const shelf = new Shelf(dir, (warning) => warnings.push(warning));
    const review = { report: report({ findings: [finding()] }), options: { cwd: '/project' }, renames: [] };
    await shelf.save(review);
    assert.deepEqual(await shelf.load(), [review]);
    assert.equal(warnings.length, 3);
    assert.match(warnings.join(), /newer version of Parley/);
    assert.equal(readText(dir, 'newer.json'), newer);
  });

  it('are replaced only by a review that could be stored', async () => {
    const shelf = new Shelf(tempFolder({ 'blocked.json/file': '' }), () => {});
    const [old, blocked, next] = ['old', 'blocked', 'next'].map((id) => ({
      report: report({ id }),
      options: { cwd: '/project' },
      renames: [],
    }));
    await shelf.save(old);
    await shelf.save(blocked, [old]);
    assert.deepEqual(await shelf.load(), [old]);
    await shelf.save(next, [old]);
    assert.deepEqual(await shelf.load(), [next]);
  });
});
