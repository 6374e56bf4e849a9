// Bundles the extension. `node esbuild.mjs` writes dist/; add `--watch` to rebuild on every change.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';

const root = import.meta.dirname;
const host = { platform: 'node', target: 'node22', mainFields: ['module', 'main'] };
const page = { platform: 'browser', target: 'chrome134', format: 'iife' };

/** Names each of the editor's exports. Else every `import * as vscode` makes its own copy of all of them on loading. */
const vscodeByName = {
  name: 'vscode-by-name',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/, namespace: 'file' }, () => ({ path: 'vscode', namespace: 'editor' }));
    onLoad({ filter: /^vscode$/, namespace: 'editor' }, () => {
      const types = fs.readFileSync(path.join(root, 'node_modules/@types/vscode/index.d.ts'), 'utf8');
      const names = new Set(types.match(/(?<=^\t(?:export )?(?:namespace|class|enum|const) )\w+/gm));
      return { contents: `export const { ${[...names].join()} } = require('vscode');` };
    });
  },
};

const EXTENSION = {
  ...host,
  entryPoints: { extension: 'src/extension.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  external: ['vscode'],
  plugins: [vscodeByName],
  define: { 'import.meta.dirname': '__dirname' },
};

const BUNDLES = [
  EXTENSION,
  { ...host, entryPoints: { reaper: 'src/agents/reaper.mjs' }, format: 'esm', outExtension: { '.js': '.mjs' } },
  { ...page, entryPoints: { webview: 'src/webview/main.tsx' }, jsx: 'automatic', jsxImportSource: 'preact' },
  { ...page, entryPoints: { 'highlight-worker': 'src/webview/highlight/worker.ts' } },
];

const common = {
  absWorkingDir: root,
  bundle: true,
  loader: { '.md': 'text', '.ttf': 'file' },
  assetNames: '[name]',
  legalComments: 'none',
  logLevel: 'warning',
};

/** Writes the minified bundles, all or those of one `platform`, and the licences of their packages into `outdir`. */
export async function build(outdir, platform) {
  const bundles = BUNDLES.filter((bundle) => !platform || bundle.platform === platform);
  fs.mkdirSync(outdir, { recursive: true });
  const results = await Promise.all(
    bundles.map((bundle) =>
      (bundle === EXTENSION ? buildInChunks : esbuild.build)({
        ...common,
        ...bundle,
        outdir,
        minify: true,
        metafile: true,
      }),
    ),
  );
  const inputs = results.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...packages].map((folder) => notice(path.join(root, folder))).sort();
  fs.writeFileSync(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), notices.join(`\n\n${'-'.repeat(80)}\n\n`));
}

/** Heads each chunk: a shared chunk is loaded when one of its exports is first used, as with Metro's inline requires. */
const requireOnFirstUse = (load) => (id) => {
  if (!id.startsWith('./chunk-')) return load(id);
  const get = (_, name, self) =>
    Object.defineProperty(self, name, Object.getOwnPropertyDescriptor(load(id), name))[name];
  return Object.create(new Proxy({}, { get }));
};

/**
 * Splits at each `import()`, so that activation does not parse what it does not run. esbuild splits only ES modules,
 * and the editor sends each of those through a loader thread, so the chunks are then turned into CommonJS.
 */
async function buildInChunks(options) {
  const result = await esbuild.build({ ...options, format: 'esm', splitting: true, write: false });
  for (const stale of fs.globSync('*.cjs', { cwd: options.outdir })) fs.rmSync(path.join(options.outdir, stale));
  const banner = `'use strict';require=(${String(requireOnFirstUse)})(require);`;
  const asCommonJs = {
    format: 'cjs',
    target: options.target,
    minify: true,
    supported: { 'dynamic-import': false },
    banner,
  };
  for (const file of result.outputFiles)
    fs.writeFileSync(file.path, (await esbuild.transform(file.text, asCommonJs)).code);
  return result;
}

function notice(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = fs
    .readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

async function watch(outdir) {
  for (const bundle of BUNDLES) {
    const context = await esbuild.context({ ...common, ...bundle, outdir, sourcemap: true, logLevel: 'info' });
    await context.watch();
  }
}

if (process.argv[1] === import.meta.filename) {
  await (process.argv.includes('--watch') ? watch : build)(path.join(root, 'dist'));
}
