import * as vscode from 'vscode';
import { findImports, type Found } from '../../agents/import/find.ts';
import type { Proposal } from '../../agents/import/proposal.ts';
import { billingOf } from '../../agents/profiles/billing.ts';
import { resolveProfiles } from '../../agents/profiles/profile.ts';
import { secretKey } from '../../agents/profiles/variables.ts';
import { FailureError } from '../../model/failure.ts';
import { editProfile, saveSetting, tell } from '../agents/steps.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inLabel, inNotification } from '../plain-text.ts';
import { installAgent } from './install.ts';

type Row = vscode.QuickPickItem & { proposal?: Proposal };

const userValue = <Value>(key: string): Value | undefined =>
  vscode.workspace.getConfiguration().inspect<Value>(key)?.globalValue;
const list = (names: string[]): string => new Intl.ListFormat('en').format(new Set(names));

/** Resolves to true if any was imported. */
export async function importAgents(parley: Parley): Promise<boolean> {
  const vertex = Object.fromEntries(
    ['project', 'region', 'model'].map((key) => [key, userValue<string>(`parley.vertex.${key}`)]),
  );
  const { proposals, problems } = await findImports(parley.launcher.host, {
    acpAgents: userValue('acp.agents'),
    vertex,
  });
  for (const problem of problems) void reporting(parley.log, () => showProblem(parley, problem));
  const skipped = proposals.flatMap(({ name, from, skipped: why }) => (why ? `${name} (${from}): ${why}.` : []));
  const fresh = proposals.filter((proposal) => !proposal.skipped);
  if (fresh.length === 0) {
    const none =
      problems.length > 0 ? '' : 'Parley found no agents in the config of Zed, JetBrains, acp.agents or gcvx.';
    tell(`There is nothing new to import. ${skipped.join(' ') || none}`);
    return false;
  }

  const rows = [...Map.groupBy(fresh, ({ from }) => from)].flatMap(([label, group]): Row[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...group.map((proposal) => rowOf(parley, proposal)),
  ]);
  const placeHolder = 'Choose what to add. Nothing that you have is changed.';
  const picked = await vscode.window.showQuickPick(rows, {
    title: 'Import Agents',
    placeHolder,
    canPickMany: true,
    ignoreFocusOut: true,
  });
  const added: Proposal[] = [];
  for (const { proposal } of picked ?? []) {
    if (proposal && (await reporting(parley.log, () => add(parley, proposal)))) added.push(proposal);
  }
  if (added.length > 0) tell([...summary(added), ...skipped.map((line) => `Skipped ${line}`)].join(' '));
  return added.length > 0;
}

async function showProblem({ log }: Parley, { message, file }: Found['problems'][number]): Promise<void> {
  log.warn(message);
  const open = await vscode.window.showWarningMessage(inNotification(message), ...(file ? ['Open File'] : []));
  if (!open || !file) return;
  const line = Number(/, line (\d+):/.exec(message)?.[1] ?? 1) - 1;
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(line, 0, line, 0) });
}

function rowOf({ launcher: { host } }: Parley, proposal: Proposal): Row {
  const { name, profile, vertex = {}, install, secrets = {}, notes = [] } = proposal;
  const { command, args = [], env = {}, extends: base } = profile?.entry ?? {};
  const resolved = profile && resolveProfiles({ [profile.id]: profile.entry }, host.installed()).get(profile.id);
  const parts = [
    install
      ? `Installs ${install} from the registry`
      : command
        ? [command, ...args].join(' ')
        : base && `Based on ${base}`,
    ...Object.entries(vertex).map(([key, value]) => `${key} ${value}`),
    Object.keys(env).length > 0 && `Sets ${Object.keys(env).join(', ')}`,
    Object.keys(secrets).length > 0 && 'Keys go to secret storage',
    ...notes,
  ];
  return {
    proposal,
    picked: true,
    label: inLabel(name),
    description:
      resolved && !(resolved instanceof FailureError) && !resolved.vertex
        ? inLabel(billingOf(resolved, host))
        : undefined,
    detail: inLabel(parts.filter(Boolean).join(' · ')),
  };
}

async function add(parley: Parley, { install, profile, secrets = {}, vertex = {} }: Proposal): Promise<boolean> {
  const installed = parley.launcher.host.installed().some(({ id }) => id === install);
  if (install && !installed && !(await installAgent(parley, install))) return false;
  // The settings may have changed while the list was open.
  if (profile && Object.hasOwn(userValue<object>('parley.agents') ?? {}, profile.id)) {
    throw new Error(`parley.agents.${profile.id} was added meanwhile. Run Import Agents again.`);
  }
  for (const [name, value] of Object.entries(secrets)) await parley.context.secrets.store(secretKey(name), value);
  if (profile) await editProfile(profile.id, () => profile.entry);
  for (const [key, value] of Object.entries(vertex))
    if (!userValue(`parley.vertex.${key}`)) await saveSetting(`vertex.${key}`, value);
  return true;
}

function summary(added: Proposal[]): string[] {
  const withKeys = added.filter(({ secrets = {} }) => Object.keys(secrets).length > 0).map(({ from }) => from);
  const keys = `The keys are in secret storage, and still in the config of ${list(withKeys)}.`;
  return [`Imported ${list(added.map(({ name }) => name))}.`, ...(withKeys.length > 0 ? [keys] : [])];
}
