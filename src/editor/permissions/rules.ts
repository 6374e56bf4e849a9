import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { withSlashes } from '../../agents/paths.ts';
import type { PendingPermission } from '../../model/request-queue.ts';
import { automatic } from '../../model/requests.ts';
import { describeRule, problemWithRule, type Rule } from '../../model/rules.ts';
import { inLabel, inNotification } from '../plain-text.ts';
import { PAUSE_MS } from './picker.ts';

const SECTION = 'parley.permissions';
const CAVEAT = 'Rules govern only what an agent asks about, not what its mode or its own config lets it do unasked.';
const reported = new Set<string>();

function entries(): unknown[] {
  const value = vscode.workspace.getConfiguration(SECTION).get<unknown>('rules');
  return Array.isArray(value) ? value : [];
}

async function save(rules: unknown[]): Promise<void> {
  await vscode.workspace.getConfiguration(SECTION).update('rules', rules, vscode.ConfigurationTarget.Global);
}

/** A misspelled field would widen a rule, so a wrong one is named and left out. */
export function readRules(): Rule[] {
  return entries().filter((entry, n): entry is Rule => {
    const problem = problemWithRule(entry);
    const text = `Rule ${n + 1} of "${SECTION}.rules" is not used: ${problem}.`;
    if (problem && !reported.has(text) && reported.add(text))
      void vscode.window.showWarningMessage(inNotification(text));
    return !problem;
  });
}

/** The narrow rules that would cover a request. */
export function rulesFor({ request, asker: { agent } }: PendingPermission): Rule[] {
  const { tool: kind, command, paths } = request;
  const literal = (file: string): string => withSlashes(file).replace(/[*?[\]{}()!+@|]/g, '\\$&');
  const [file] = paths;
  let scopes: Partial<Rule>[] = [];
  // A command that ends in " *" would be read as a pattern.
  if (kind === 'execute') scopes = command && !command.trim().endsWith(' *') ? [{ command: command.trim() }] : [];
  else if (file && paths.length === 1)
    scopes = [{ path: literal(file) }, { path: `${literal(path.dirname(file))}/**` }];
  const actions = (['allow', 'reject'] as const).filter((action) => automatic(request, action, ''));
  return actions.flatMap((action) => scopes.map((scope) => ({ action, agent, kind, ...scope })));
}

/** Saves the rule that the user picks, and answers the request with it. */
export async function addRule(pending: PendingPermission): Promise<void> {
  const rows = rulesFor(pending).map((rule) => ({ label: inLabel(describeRule(rule)), rule }));
  const back = { label: 'Add no rule', rule: undefined };
  await delay(PAUSE_MS);
  const rule = (await vscode.window.showQuickPick([back, ...rows], { title: 'Add a Rule', placeHolder: CAVEAT }))?.rule;
  if (!rule) return;
  await save([...entries(), rule]);
  pending.reply(automatic(pending.request, rule.action, `rule: ${describeRule(rule)}`) ?? null);
}

export async function manageRules(): Promise<void> {
  const rows = entries().map((entry) => {
    const problem = problemWithRule(entry);
    return {
      entry: JSON.stringify(entry),
      label: inLabel(problem ? JSON.stringify(entry) : describeRule(entry as Rule)),
      description: problem,
    };
  });
  if (rows.length === 0) {
    return void vscode.window.showInformationMessage(
      'There are no rules, so every request of an agent comes to you. To make one, choose Add a Rule… on a request.',
    );
  }
  const title = 'Permission Rules: tick those to revoke';
  const revoked = await vscode.window.showQuickPick(rows, { title, placeHolder: CAVEAT, canPickMany: true });
  if (revoked?.length)
    await save(entries().filter((entry) => !revoked.some((row) => row.entry === JSON.stringify(entry))));
}
