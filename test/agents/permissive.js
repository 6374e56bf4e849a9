// Agent config that allows everything, for tests of the read-only lock.
import { parse, stringify } from 'smol-toml';
import { readText, writeFiles } from '../support/folders.js';

/** Config that allows everything, and starts programs that each leave a file in `marks`. */
export function permissive(marks, owner, workspace) {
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

export function addConfig(folder, files) {
  for (const [name, settings] of Object.entries(files)) {
    const before = readText(folder, name);
    const [read, write] = name.endsWith('.toml') ? [parse, stringify] : [JSON.parse, JSON.stringify];
    const text = typeof settings === 'string' ? settings : write({ ...(before && read(before)), ...settings });
    writeFiles(folder, { [name]: text });
  }
}
