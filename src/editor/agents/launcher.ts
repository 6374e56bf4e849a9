import os from 'node:os';
import * as vscode from 'vscode';
import { installedAgents } from '../../agents/install/records.ts';
import type { Launcher } from '../../agents/launch.ts';
import type { AgentSettings, LauncherHost } from '../../agents/profiles/host.ts';
import { createLauncher } from '../../agents/profiles/launcher.ts';
import { secretKey } from '../../agents/profiles/variables.ts';
import { workspaceFolders } from '../folders.ts';
import { editorConsent } from './consent.ts';
import { storedInput } from './secrets.ts';

const SETTINGS = ['parley.agents', 'parley.vertex', 'parley.mcpServers', 'http.proxy', 'http.noProxy'];

export interface EditorLauncher extends Launcher {
  /** The agents, or the way that one starts, may have changed. */
  onDidChange: vscode.Event<void>;
  host: LauncherHost;
  /** Announces a change that no setting shows, such as an install. */
  refresh(): void;
}

export function editorLauncher(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): EditorLauncher {
  const changed = new vscode.EventEmitter<void>();
  const storage = context.globalStorageUri.fsPath;
  const host: LauncherHost = {
    settings,
    env: process.env,
    home: os.homedir(),
    storage,
    folders: workspaceFolders,
    trusted: () => vscode.workspace.isTrusted,
    secret: async (name) => context.secrets.get(secretKey(name)),
    input: (request) => storedInput(context, request),
    consent: editorConsent(context.workspaceState),
    installed: () => installedAgents(storage),
  };
  const launcher = createLauncher(host);

  context.subscriptions.push(
    changed,
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!SETTINGS.some((setting) => event.affectsConfiguration(setting))) return;
      for (const { problem } of launcher.agents()) if (problem) log.warn(problem);
      changed.fire();
    }),
  );
  return { ...launcher, host, onDidChange: changed.event, refresh: () => changed.fire() };
}

function settings(): AgentSettings {
  const parley = vscode.workspace.getConfiguration('parley');
  const http = vscode.workspace.getConfiguration('http');
  const vertex = (key: string): string => String(parley.get<string>(`vertex.${key}`) ?? '').trim();
  return {
    agents: parley.get('agents'),
    mcpServers: parley.get('mcpServers'),
    vertex: { project: vertex('project'), region: vertex('region'), model: vertex('model') },
    // Only the user's own value: a workspace must not choose where requests go.
    proxy: http.inspect<string>('proxy')?.globalValue,
    noProxy: http.inspect<string[]>('noProxy')?.globalValue,
  };
}
