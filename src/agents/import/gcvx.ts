// gcvx runs Claude on Vertex AI. Its config becomes Parley's Vertex settings, and a profile for its teammate policy.
import { configFailure } from '../config/check.ts';
import { readPlainText } from '../config/read.ts';
import { builtIns } from '../dialects/index.ts';
import { readAssignments } from './assignments.ts';
import { placeProfile, type Present } from './place.ts';
import type { Proposal } from './proposal.ts';

const VARIABLES = {
  project: 'GCVX_GCP_PROJECT_ID',
  region: 'GCVX_GCP_REGION',
  model: 'GCVX_CLAUDE_MODEL',
  teammate: 'GCVX_TEAMMATE_MODEL',
  allowed: 'GCVX_TEAMMATE_ALLOWED_MODELS',
};

export async function gcvxProposals(file: string, present: Present): Promise<Proposal[]> {
  const found = readAssignments((await readPlainText(file)) ?? '', file, Object.values(VARIABLES), present.host.env);
  function words(key: keyof typeof VARIABLES): string[] {
    const { value = '', line } = found.get(VARIABLES[key]) ?? {};
    const list = value.split(/[\s,]+/).filter(Boolean);
    if (list.every((word) => /^[\w.:@/[\]-]+$/.test(word)) && (key === 'allowed' || list.length < 2)) return list;
    throw configFailure(
      `${file}, line ${line}: ${VARIABLES[key]} is not a valid name.`,
      'Check its quotes and spaces.',
    );
  }
  const [[project], [region], [model], [teammate]] = [
    words('project'),
    words('region'),
    words('model'),
    words('teammate'),
  ];
  const allowedModels = words('allowed');

  const proposals: Proposal[] = [];
  if (project)
    proposals.push({ from: 'gcvx', name: 'Vertex AI settings', ...vertexChanges({ project, region, model }, present) });
  const base = builtIns.find(({ vertex }) => vertex);
  if (base && (teammate || allowedModels.length > 0)) {
    const name = `${base.name} teammate`;
    const entry = { name, extends: base.id, ...(teammate && { model: teammate }), allowedModels };
    const notes = ['Add it to parley.teammates to let other agents use it.'];
    proposals.push({ name, notes, ...(await placeProfile('gcvx', name, () => ({ entry, secrets: {} }), present)) });
  }
  return proposals;
}

/** Only for a user with no project yet: another region or model would change a set-up that works. */
function vertexChanges(values: Record<string, string | undefined>, { vertex: own }: Present): Partial<Proposal> {
  if (own.project) return { skipped: `Vertex AI is already set up for ${own.project}` };
  const added = Object.entries(values).flatMap(([key, value]) => (value && !own[key] ? [[key, value] as const] : []));
  const kept = Object.keys(values).filter((key) => values[key] && own[key] && own[key] !== values[key]);
  return { vertex: Object.fromEntries(added), notes: kept.map((key) => `Your parley.vertex.${key} is kept.`) };
}
