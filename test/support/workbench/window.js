// One window at a time on the shared editor, each with a fresh folder, home, storage, fake agent and scripted model.
import fs from 'node:fs';
import path from 'node:path';
import { fakeAgent } from '../fake.js';
import { gitRepository, readText, tempFolder, writeFiles } from '../folders.js';
import { offline, scriptedModel } from '../scripted-model.js';
import { untilGone } from '../until.js';
import { gestures } from './gestures.js';

const THEMES = {
  light: ['Light Modern', '.vs'],
  dark: ['Dark Modern', '.vs-dark'],
  contrast: ['Default High Contrast', '.hc-black'],
};

/** Merges `parley.agents` by id and by variable, so that changing a profile never takes it off the scripted model. */
function withAgents(base, settings) {
  const agents = { ...base };
  for (const [id, profile] of Object.entries(settings['parley.agents'] ?? {})) {
    agents[id] = base[id]?.env ? { ...profile, env: { ...base[id].env, ...profile.env } } : { ...base[id], ...profile };
  }
  return { ...settings, 'parley.agents': agents };
}

function createWorkspace(files, git) {
  const folder = path.join(tempFolder(), 'project');
  fs.mkdirSync(folder);
  writeFiles(folder, files);
  return git ? gitRepository({}, folder) : folder;
}

function forgetLastWindow({ home, data }) {
  const remove = (folder, names) => writeFiles(folder, Object.fromEntries(names.map((name) => [name, null])));
  remove(
    home,
    fs.readdirSync(home).filter((name) => name !== '.profile'),
  );
  remove(data, ['User/globalStorage', 'User/workspaceStorage', 'User/state', 'User/Backups', 'Backups']);
}

export async function openWindow({ app, probe }, options) {
  const { files = {}, git = false, homeFiles = {}, settings = {}, trusted = true } = options;
  const folder = options.folder ?? createWorkspace(files, git);
  const agent = fakeAgent(options.agent);
  const model = await scriptedModel();
  forgetLastWindow(app);
  const defaults = offline(model, app.home).settings;
  const agents = { ...defaults['parley.agents'], fake: agent.profile };
  writeFiles(app.home, homeFiles);
  app.writeSettings({
    ...defaults,
    'parley.defaultAgent': 'fake',
    'security.workspace.trust.enabled': !trusted,
    'security.workspace.trust.startupPrompt': 'never',
    'editor.cursorBlinking': 'solid',
    'editor.minimap.enabled': false,
    'files.autoSave': 'off',
    'workbench.reduceMotion': 'on',
    ...withAgents(agents, settings),
  });

  probe.forget();
  const page = await app.openWindow(folder);
  const messages = [];
  page.on('console', (message) => message.type() === 'error' && messages.push(message.text()));
  page.on('pageerror', (error) => messages.push(error.stack));
  page.setDefaultTimeout(60_000);
  const { evaluate } = probe;
  const window = { page, folder, agent, model, home: app.home, evaluate, ...gestures(page) };

  async function ready() {
    window.pid = await evaluate(() => process.pid);
    await page.locator('.monaco-workbench .part.statusbar').waitFor();
  }

  async function set(changes) {
    await evaluate(
      async (vscode, entries) => {
        for (const [key, value] of entries)
          await vscode.workspace.getConfiguration().update(key, value ?? undefined, true);
      },
      Object.entries('parley.agents' in changes ? withAgents(agents, changes) : changes),
    );
  }

  /** The logs of the newest extension host whose path matches. */
  function log(pattern = /parley\.parley|Parley/) {
    const logs = path.join(app.data, 'logs');
    const hosts = fs.globSync('**/exthost*/', { cwd: logs }).map((name) => path.join(logs, name));
    const newest = hosts
      .filter((host) => fs.statSync(host).isDirectory())
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0];
    const names = fs.globSync('**/*.log', { cwd: newest }).filter((name) => pattern.test(name));
    return names.map((name) => readText(newest, name)).join('\n');
  }

  await ready();
  return Object.assign(window, {
    storage: path.join(app.data, 'User/globalStorage/parley.parley'),
    consoleErrors: messages,
    set,
    log,
    execute: (...call) => evaluate((vscode, [id, ...args]) => vscode.commands.executeCommand(id, ...args), call),
    async theme(kind) {
      const [name, selector] = THEMES[kind];
      await set({ 'workbench.colorTheme': name });
      await page.locator(`.monaco-workbench${selector}`).waitFor();
    },
    async reload() {
      const { pid } = window;
      await evaluate(
        (vscode) => void setTimeout(() => vscode.commands.executeCommand('workbench.action.reloadWindow')),
      );
      probe.forget();
      await untilGone(pid);
      await ready();
    },
    async close() {
      if (!page.isClosed()) await app.closeWindow(page);
      await untilGone(window.pid);
      model.close();
    },
  });
}
