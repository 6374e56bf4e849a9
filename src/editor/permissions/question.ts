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
  const { message, fields, url } = question;
  if (url) return delay(PAUSE_MS).then(() => (signal.aborted ? null : openPage(message, url)));
  const source = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => source.cancel(), { once: true });
  const given = new Map<Field, FieldValue | undefined>();
  const fill = async (field: Field): Promise<boolean> => {
    const step = `${title}: ${field.title} (${fields.indexOf(field) + 1}/${fields.length})`;
    const ask =
      field.type === 'boolean' || field.type === 'choice' ? pickOne : field.type === 'choices' ? pickMany : type;
    await delay(PAUSE_MS);
    const initial = given.has(field) ? given.get(field) : field.initial;
    const reply = await ask({ ...field, initial }, step, field.description ?? message, source.token);
    if (reply) given.set(field, reply.value);
    return reply !== undefined;
  };

  for (const field of fields) if (!(await fill(field))) return null;
  // A lone answer is in sight as it is sent.
  while (given.size > 1) {
    const row = await review(title, given, source.token);
    if (!row) return null;
    if (!row.field) break;
    await fill(row.field);
  }
  const content = [...given].flatMap(([{ id }, value]) => (value === undefined ? [] : [[id, value] as const]));
  return { action: 'accept', content: Object.fromEntries(content) };
}

/** Settles with the field to change, or with none to send them all. */
async function review(
  title: string,
  given: Map<Field, FieldValue | undefined>,
  token: vscode.CancellationToken,
): Promise<{ field?: Field } | undefined> {
  const rows = [...given].map(([field, value]) => ({
    field,
    label: `$(edit) ${inLabel(field.title)}`,
    description: inLabel(wordsFor(field, value)),
  }));
  const send = { label: '$(send) Send', field: undefined };
  await delay(PAUSE_MS);
  const options = { title, placeHolder: 'Send these answers, or choose one to change', ignoreFocusOut: true };
  return vscode.window.showQuickPick([send, ...rows], options, token);
}

function wordsFor({ choices }: Field, value: FieldValue | undefined): string {
  if (value === undefined) return 'Skipped';
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return [value]
    .flat()
    .map((one) => choices.find((choice) => choice.value === one)?.name ?? one)
    .join(', ');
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
