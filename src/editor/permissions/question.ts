import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { problemWithValue } from '../../model/fields.ts';
import type { Answer, Field, FieldValue, Question } from '../../model/requests.ts';
import { inLabel, inNotification } from '../plain-text.ts';
import { PAUSE_MS } from './picker.ts';

/** Undefined if the user left; no `value` if they skipped the field. */
type Given = { value?: FieldValue } | undefined;

/** Takes the user through a form, one field at a time, or to a page. Null if they leave it. */
export async function askQuestion(title: string, question: Question, signal: AbortSignal): Promise<Answer> {
  if (question.url) return delay(PAUSE_MS).then(() => openPage(question.message, question.url ?? ''));
  const source = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => source.cancel(), { once: true });
  const content: Record<string, FieldValue> = {};
  for (const [n, field] of question.fields.entries()) {
    const step = `${title}: ${field.title} (${n + 1}/${question.fields.length})`;
    const ask =
      field.type === 'boolean' || field.type === 'choice' ? pickOne : field.type === 'choices' ? pickMany : type;
    await delay(PAUSE_MS);
    const given = await ask(field, step, field.description ?? question.message, source.token);
    if (!given) return null;
    if (given.value !== undefined) content[field.id] = given.value;
  }
  return { action: 'accept', content };
}

async function openPage(message: string, url: string): Promise<Answer> {
  const open = await vscode.window.showInformationMessage(
    inNotification(message),
    { modal: true, detail: url },
    'Open in Browser',
  );
  return open && (await vscode.env.openExternal(vscode.Uri.parse(url, true))) ? { action: 'accept' } : null;
}

function rowsOf({ choices, initial }: Field): (vscode.QuickPickItem & { value: string })[] {
  return choices.map(({ value, name, description }) => ({
    value,
    label: inLabel(name),
    description: inLabel(description ?? ''),
    picked: Array.isArray(initial) && initial.includes(value),
  }));
}

async function pickOne(
  field: Field,
  title: string,
  placeHolder: string,
  token: vscode.CancellationToken,
): Promise<Given> {
  const rows: (vscode.QuickPickItem & { value?: FieldValue })[] =
    field.type === 'boolean'
      ? [
          { label: 'Yes', value: true },
          { label: 'No', value: false },
        ]
      : rowsOf(field);
  rows.sort((a, b) => Number(b.value === field.initial) - Number(a.value === field.initial));
  if (!field.required) rows.push({ label: '$(debug-step-over) Skip' });
  return vscode.window.showQuickPick(rows, { title, placeHolder, ignoreFocusOut: true }, token);
}

async function pickMany(
  field: Field,
  title: string,
  placeHolder: string,
  token: vscode.CancellationToken,
): Promise<Given> {
  const options = { title, placeHolder, ignoreFocusOut: true, canPickMany: true } as const;
  const value = (await vscode.window.showQuickPick(rowsOf(field), options, token))?.map((row) => row.value);
  const problem = value && problemWithValue(field, value);
  if (problem) return pickMany({ ...field, initial: value }, title, problem, token);
  return value && { value: value.length > 0 ? value : undefined };
}

async function type(field: Field, title: string, prompt: string, token: vscode.CancellationToken): Promise<Given> {
  const text = await vscode.window.showInputBox(
    {
      title,
      prompt: inNotification(prompt),
      value: String(field.initial ?? ''),
      placeHolder: field.required ? undefined : 'Optional',
      ignoreFocusOut: true,
      validateInput: (typed) => problemWithValue(field, typed),
    },
    token,
  );
  if (!text) return text === undefined ? undefined : {};
  return { value: field.type === 'text' ? text : Number(text) };
}
