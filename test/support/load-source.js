// Lets tests import the source as the bundler does: TypeScript, JSX, and Markdown as text.
import fs from 'node:fs';
import { registerHooks } from 'node:module';
import { transformSync } from 'esbuild';

const LOADERS = { ts: 'ts', tsx: 'tsx', md: 'text' };

process.setSourceMapsEnabled(true);
registerHooks({
  load(url, context, next) {
    const loader = LOADERS[url.split('.').at(-1)];
    if (!loader) return next(url, context);
    const { code } = transformSync(fs.readFileSync(new URL(url), 'utf8'), {
      loader,
      format: 'esm',
      target: 'node22',
      jsx: 'automatic',
      jsxImportSource: 'preact',
      sourcemap: 'inline',
      sourcefile: url,
    });
    return { format: 'module', source: code, shortCircuit: true };
  },
});
