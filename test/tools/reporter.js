// Mocha's usual report, and a line for each file that had a failure.
import path from 'node:path';
import Mocha from 'mocha';

export default class extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const passed = [];
    const failed = new Set();
    runner.on('pass', ({ file }) => passed.push(file));
    runner.on('fail', ({ file }) => failed.add(file));
    runner.once('end', () => {
      // A failure that belongs to no file cannot be run again by naming one.
      if (failed.has(undefined)) return;
      for (const file of failed) {
        console.log(
          `Failed file: ${path.relative('.', file)}, after ${passed.filter((one) => one === file).length} passed`,
        );
      }
    });
  }
}
