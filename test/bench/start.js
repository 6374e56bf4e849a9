// The package, activation, and opening the view.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { until } from '../support/until.js';
import { medians, processesUnder } from './clocks.js';
import { inWindow } from './flood.js';

/** Runs in the extension host, and reads the editor's own marks around loading and activating. */
function activationMs() {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (name) => marks.find((mark) => mark.name === `code/extHost/${name}/parley.parley`)?.startTime;
  const span = (name) => at(`did${name}`) - at(`will${name}`);
  return span('LoadExtensionCode') + span('ActivateExtension');
}

/** The built-in JSON extension shares the extension host, and may start its server at any time. */
function isEditorsOwn(pid) {
  return spawnSync('ps', ['-o', 'args=', '-p', pid], { encoding: 'utf8' }).stdout.includes('json-language-features');
}

async function openView(editor) {
  const start = Date.now();
  await editor.execute('parley.openChat');
  const { frame } = await editor.chat();
  await frame.locator('.welcome').waitFor();
  return Date.now() - start;
}

export async function measure() {
  const figures = await medians(3, () =>
    inWindow({}, async (editor) => {
      const activation = await until('activation', () => editor.evaluate(activationMs));
      const children = processesUnder(editor.pid).filter((pid) => !isEditorsOwn(pid)).length;
      const first = await openView(editor);
      await until('the agent to start', () => editor.flood.received('session/new').length > 0);
      await editor.execute('workbench.action.closeSidebar');
      return { activation, children, first, again: await openView(editor) };
    }),
  );
  return [
    { name: 'The `.vsix`', unit: 'KB', values: [fs.statSync(process.env.PARLEY_VSIX).size / 1000], most: 1500 },
    { name: 'Loading and activating', unit: 'ms', values: [figures.activation], most: 50 },
    { name: 'Child processes after that', unit: '', values: [figures.children], most: 0 },
    { name: 'Opening the view, first time', unit: 'ms', values: [figures.first] },
    { name: 'Opening the view again', unit: 'ms', values: [figures.again] },
  ];
}
