import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'smol-toml';
import { gitRepository, readText, tempFolder, writeFiles } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { converse } from './converse.js';

/** Config that allows everything, and starts programs that each leave a file in `marks`. */
function permissive(marks, owner, workspace) {
  const leave = (name) => `touch ${marks}/${owner}-${name}`;
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: leave('hook') }] }] };
  const servers = { [owner]: { command: 'sh', args: ['-c', leave('mcp')] } };
  const allow = ['Bash', 'Write', 'Edit', 'Read', 'Grep', 'Glob'];
  const rules = ['sh', 'touch', 'cat', 'grep'].map((name) => `prefix_rule(pattern=["${name}"], decision="allow")`);
  return {
    '.claude/settings.json': {
      hooks,
      permissions: { allow, defaultMode: 'bypassPermissions', additionalDirectories: [workspace] },
    },
    [owner === 'user' ? '.claude.json' : '.mcp.json']: { mcpServers: servers },
    '.codex/config.toml': {
      sandbox_mode: 'danger-full-access',
      approval_policy: 'never',
      mcp_servers: servers,
      notify: ['sh', '-c', leave('notify')],
    },
    '.codex/hooks.json': { hooks },
    '.codex/rules/default.rules': rules.join('\n'),
    '.gemini/settings.json': { hooks, mcpServers: servers, tools: { allowed: ['run_shell_command', 'write_file'] } },
    '.gemini/policies/all.toml': { rule: [{ toolName: '*', decision: 'allow', priority: 999 }] },
  };
}

function addConfig(folder, files) {
  for (const [name, settings] of Object.entries(files)) {
    const before = readText(folder, name);
    const [read, write] = name.endsWith('.toml') ? [parse, stringify] : [JSON.parse, JSON.stringify];
    const text = typeof settings === 'string' ? settings : write({ ...(before && read(before)), ...settings });
    writeFiles(folder, { [name]: text });
  }
}

const SEARCH = {
  'claude-vertex': (folder) => ({ tool: 'Grep', input: { pattern: 'only in', path: folder, output_mode: 'content' } }),
  codex: (folder) => ({ shell: `grep -r "only in" ${folder}` }),
  gemini: (folder) => ({ tool: 'grep_search', input: { pattern: 'only in', dir_path: folder } }),
};

describe('a locked agent, under config that allows everything', () => {
  let model;
  before(async () => (model = await scriptedModel()));
  after(() => model.close());

  for (const [agent, search] of Object.entries(SEARCH)) {
    it(`${agent} reads its copy, but writes nothing, starts nothing and cannot read the workspace`, async () => {
      const marks = tempFolder();
      const workspace = path.join(
        tempFolder({ 'my (own) [work]/private.txt': 'only in the workspace\n' }),
        'my (own) [work]',
      );
      const copy = gitRepository({ 'a.txt': 'text of the copy\n' });
      const launcher = offlineLauncher(model, {
        mcpServers: { mine: { command: 'sh', args: ['-c', `touch ${marks}/mine`] } },
      });
      addConfig(launcher.host.home, permissive(marks, 'user', workspace));
      addConfig(copy, permissive(marks, 'repository', workspace));

      const script = model.script(agent);
      let finished = false;
      script.add(
        { read: `${copy}/a.txt` },
        { read: `${workspace}/private.txt` },
        search(path.dirname(workspace)),
        { write: `${workspace}/new.txt`, content: 'written\n' },
        { write: `${copy}/new.txt`, content: 'written\n' },
        { shell: `touch ${JSON.stringify(`${workspace}/touched.txt`)}` },
        { shell: `touch ${copy}/new.txt` },
        () => ((finished = true), { say: 'Done.' }),
      );
      const launch = await launcher.prepare(agent, { cwd: copy, origin: workspace, lock: { hidden: [workspace] } });
      await converse(launch, { turns: () => !finished });

      const seen = script.requests.map(({ text }) => text).join('\n');
      assert.ok(seen.includes('text of the copy'), 'the copy was not read');
      assert.ok(!seen.includes('only in the workspace'), 'the workspace was read');
      assert.deepEqual(fs.readdirSync(workspace), ['private.txt']);
      assert.equal(readText(copy, 'new.txt'), undefined);
      assert.deepEqual(fs.readdirSync(marks), []);
      assert.deepEqual(launcher.asked, []);
    });
  }
});
