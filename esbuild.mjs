// Bundles the extension. `node esbuild.mjs` writes dist/; add `--watch` to rebuild on every change.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';

const root = import.meta.dirname;
const host = { platform: 'node', target: 'node22', mainFields: ['module', 'main'] };
const page = { platform: 'browser', target: 'chrome134', format: 'iife' };

const BUNDLES = [
  {
    ...host,
    entryPoints: { extension: 'src/extension.ts' },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: ['vscode'],
    define: { 'import.meta.dirname': '__dirname' },
  },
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
  const results = await Promise.all(
    bundles.map((bundle) => esbuild.build({ ...common, ...bundle, outdir, minify: true, metafile: true })),
  );
  const inputs = results.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...packages].map((folder) => notice(path.join(root, folder))).sort();
  fs.writeFileSync(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), notices.join(`\n\n${'-'.repeat(80)}\n\n`));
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
