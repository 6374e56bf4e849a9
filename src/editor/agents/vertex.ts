import * as vscode from 'vscode';
import { vertexModels } from '../../agents/dialects/index.ts';
import type { VertexSettings } from '../../agents/dialects/dialect.ts';
import { gcloudDefaults, gcloudProjects } from '../../agents/profiles/gcloud.ts';
import type { LauncherHost } from '../../agents/profiles/host.ts';
import { vertexAgents, type VertexAgent } from '../../agents/profiles/vertex-agents.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { ensureCredentials } from './cloud-login.ts';
import { editProfile, makeDefault, saveSetting, tell } from './steps.ts';
import { pickOrType } from './pick-or-type.ts';

const TITLE = 'Set Up Vertex AI';
const REGIONS = ['global', 'us', 'eu', 'us-east5', 'us-central1', 'europe-west1', 'europe-west4', 'asia-southeast1'];

/** Saves nothing until every question has its answer. */
export async function setUpVertex(parley: Parley, forAgent?: string): Promise<boolean> {
  const { host } = parley.launcher;
  const agents = await vertexAgents(host);
  const asksAgents = !agents.some(({ id }) => id === forAgent) && agents.some(({ entry }) => entry);
  const totalSteps = asksAgents ? 4 : 3;
  const settings = await askSettings(host, totalSteps);
  const added = settings && (asksAgents ? await askAgents(agents) : []);
  if (!settings || !added) return false;

  // The project goes last: once it is there, a waiting chat starts its agent.
  for (const [key, value] of Object.entries(settings)) await saveSetting(`vertex.${key}`, value);
  for (const { id, entry } of added) await editProfile(id, () => ({ ...entry }));
  const ready = [...agents.filter(({ entry }) => !entry), ...added];
  const chosen = vscode.workspace.getConfiguration('parley').inspect('defaultAgent')?.globalValue;
  const newDefault = chosen === undefined && !forAgent ? ready[0] : undefined;
  if (newDefault) await makeDefault(parley, newDefault.id);

  if (!(await ensureCredentials(parley))) return false;
  const names = new Intl.ListFormat('en').format(ready.map(({ name }) => name));
  tell(`${names} will bill ${settings.project}.${newDefault ? ` New chats use ${newDefault.name}.` : ''}`);
  return true;
}

async function askSettings(host: LauncherHost, totalSteps: number): Promise<VertexSettings | undefined> {
  const current = host.settings().vertex;
  const defaults = gcloudDefaults(host);
  const steps = { title: TITLE, totalSteps };
  const project = await pickOrType({
    ...steps,
    step: 1,
    placeholder: 'Choose or type the id of the Google Cloud project to bill',
    pattern: /^[a-z\d][a-z\d.:-]{4,}[a-z\d]$/,
    rule: 'A project id is six or more small letters, digits and hyphens',
    suggestions: [
      [{ value: current.project, description: 'Current' }],
      defaults.then((known) => [{ value: known.project, description: 'gcloud’s default' }]),
      gcloudProjects(host).then((projects) => projects.map(({ id, name }) => ({ value: id, description: name }))),
    ],
  });
  if (!project) return undefined;
  const region = await pickOrType({
    ...steps,
    step: 2,
    placeholder: 'Choose or type a region',
    pattern: /^[a-z][a-z\d-]+$/,
    rule: 'A region looks like us-east5',
    suggestions: [
      [{ value: current.region, description: current.region === 'global' ? 'Has the most models' : 'Current' }],
      defaults.then((known) => [{ value: known.region, description: 'gcloud’s default' }]),
      REGIONS.map((value) => ({ value })),
    ],
  });
  if (!region) return undefined;
  const model = await pickOrType({
    ...steps,
    step: 3,
    placeholder: 'Choose Claude’s model, or type a model id. It has to be enabled in the project.',
    pattern: /^[\w.@/[\]-]+$/,
    rule: 'A model id has only letters, digits and . @ / - _ [ ]',
    suggestions: [[{ value: current.model, description: 'Current' }, ...vertexModels.map((value) => ({ value }))]],
  });
  return model ? { region, model, project } : undefined;
}

async function askAgents(agents: VertexAgent[]): Promise<VertexAgent[] | undefined> {
  const rows = agents.filter(({ entry }) => entry).map((agent) => ({ label: inLabel(agent.name), agent }));
  const picked = await vscode.window.showQuickPick(rows, {
    title: `${TITLE} (4/4)`,
    placeHolder: 'Tick any other agents to add on Vertex AI, or press Enter for none',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return picked?.map(({ agent }) => agent);
}
