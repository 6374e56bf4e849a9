// Installs what `npx` or `uvx` would run, once, so that a launch needs neither them nor the network.
import { readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isRecord, valueAt } from '../config/check.ts';
import { readJsonc } from '../config/read.ts';
import { runTool, type Work } from './tool.ts';

/** The user's registry, proxy and policies apply. These overrule only what would leave the agent unable to start. */
const NPM_FLAGS = ['--location=project', '--no-global', '--no-dry-run', '--no-package-lock-only', '--bin-links'];
const NPM_QUIET = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=http'];

export async function installNpm(name: string, version: string, folder: string, work: Work): Promise<string> {
  const manifest = { private: true, dependencies: { [name]: version }, allowScripts: { [name]: true } };
  await writeFile(path.join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
  let fetched = 0;
  function log(line: string): void {
    if (/^npm http .*\.tgz/.test(line)) work.progress?.(`Fetching packages with npm (${++fetched})`);
    work.log?.(line);
  }
  work.progress?.('Fetching packages with npm');
  // With a prefix, npm looks for no project above the folder. The agents' native programs are optional dependencies.
  const args = ['install', '--prefix', folder, '--include=optional', '--no-engine-strict', ...NPM_FLAGS, ...NPM_QUIET];
  await runTool('npm', args, { cwd: folder }, { ...work, log });

  const modules = path.join(folder, 'node_modules');
  const bin = valueAt(await readJsonc(path.join(modules, name, 'package.json')), 'bin');
  const short = path.posix.basename(name);
  const bins = Object.entries(isRecord(bin) ? bin : bin ? { [short]: bin } : {});
  const aliases = new Set(bins.map(([, file]) => file)).size === 1;
  const names = bins.slice(0, aliases ? 1 : undefined).map(([program]) => path.basename(program));
  return path.join(modules, '.bin', chooseProgram(short, names));
}

export async function installUv(name: string, version: string, folder: string, work: Work): Promise<string> {
  const bin = path.join(folder, 'bin');
  const env = { UV_TOOL_DIR: path.join(folder, 'tools'), UV_TOOL_BIN_DIR: bin };
  work.progress?.('Fetching packages with uv');
  // `uv tool` reads the user's config and never a project's.
  await runTool('uv', ['tool', 'install', '--', `${name}==${version}`], { cwd: folder, env }, work);
  return path.join(bin, chooseProgram(name.replace(/\[.*/, ''), await readdir(bin)));
}

/** The only program, or else the one named after its package. */
function chooseProgram(name: string, programs: string[]): string {
  const plain = (text: string): string => text.toLowerCase().replace(/\.exe$|[-_.]/g, '');
  const program = programs.length === 1 ? programs[0] : programs.find((other) => plain(other) === plain(name));
  if (program) return program;
  throw new Error(`The package has no program "${name}"${programs.length > 0 ? `, only ${programs.join(', ')}` : ''}.`);
}
