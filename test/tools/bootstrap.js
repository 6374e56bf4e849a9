// The first step of `npm test` and `npm run demo`. It runs on Node 20 with nothing installed.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '../..');
const readJson = (...segments) => JSON.parse(fs.readFileSync(path.join(root, ...segments), 'utf8'));

function isInstalled() {
  const { packages } = readJson('package-lock.json');
  return Object.keys(packages[''].devDependencies)
    .map((name) => `node_modules/${name}`)
    .every(
      (folder) =>
        fs.existsSync(path.join(root, folder)) && readJson(folder, 'package.json').version === packages[folder].version,
    );
}

/** Installs the locked packages if they are missing or stale, then runs `script` on the project's own Node. */
export function bootstrap(script) {
  if (!isInstalled()) {
    const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', {
      cwd: root,
      shell: true,
      stdio: 'inherit',
    });
    if (status !== 0) process.exit(status ?? 1);
  }
  const node = path.join(root, 'node_modules/node/bin/node');
  const child = spawn(node, [path.join(root, script), ...process.argv.slice(2)], { cwd: root, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => process.exit(code ?? 1));
}
