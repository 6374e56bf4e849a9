// Runs the benchmarks that the arguments name, or all, and prints one table. docs/performance.md has the method.
import '../support/load-source.js';
import { toMarkdown } from './table.js';

const NAMES = ['start', 'streams', 'input', 'rest', 'history', 'mentions', 'repository', 'findings'];

const names = process.argv.length > 2 ? process.argv.slice(2) : NAMES;
const unknown = names.filter((name) => !NAMES.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark "${unknown[0]}". There are: ${NAMES.join(', ')}.`);
  process.exit(2);
}

const { packageExtension } = await import('../support/extension.js');
const { stopEditor } = await import('../support/workbench.js');
process.env.PARLEY_VSIX ??= await packageExtension();

const rows = [];
for (const name of names) {
  const start = performance.now();
  try {
    const { measure } = await import(`./${name}.js`);
    rows.push(...(await measure()));
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  console.error(`${name}: ${Math.round((performance.now() - start) / 1000)} s`);
}
await stopEditor();
console.log(`\n${toMarkdown(rows)}`);
process.exit();
