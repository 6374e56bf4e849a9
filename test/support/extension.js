// Builds and packages in a temporary folder, so that runs side by side never see each other's half-written files.
import fs from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build } from '../../esbuild.mjs';
import { root, tempFolder } from './folders.js';

const SHIPPED = ['package.json', '.vscodeignore', 'README.md', 'CHANGELOG.md', 'LICENSE', 'media', 'src/api.d.ts'];

/** A new folder that holds the built extension. */
export async function buildExtension() {
  const folder = tempFolder();
  for (const name of SHIPPED.filter((entry) => fs.existsSync(path.join(root, entry)))) {
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  }
  await build(path.join(folder, 'dist'));
  return folder;
}

/** Packages the extension and returns the path of the .vsix. */
export async function packageExtension(packagePath = path.join(tempFolder(), 'parley.vsix')) {
  const cwd = await buildExtension();
  const { repository } = JSON.parse(fs.readFileSync(path.join(cwd, 'package.json'), 'utf8'));
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    // The Marketplace loads the README's pictures and pages from the repository.
    rewriteRelativeLinks: repository !== undefined,
  });
  return packagePath;
}
