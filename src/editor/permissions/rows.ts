// What the picker says about each kind of request.
import * as vscode from 'vscode';
import type { Pending, PendingPermission, PendingQuestion } from '../../model/request-queue.ts';
import type { OptionKind, PermissionRequest } from '../../model/requests.ts';
import { showText } from '../documents.ts';
import { inLabel, shorten } from '../plain-text.ts';
import { showDiffs } from '../proposed-edit.ts';
import type { PickerSetup, Row } from './picker.ts';
import { askQuestion } from './question.ts';
import { addRule, rulesFor } from './rules.ts';

type Rows = Pick<PickerSetup, 'placeholder' | 'subject' | 'details' | 'answers' | 'more'>;

const ICONS: Record<OptionKind, string> = {
  allow_once: 'check',
  allow_always: 'check-all',
  reject_once: 'close',
  reject_always: 'circle-slash',
};
const FITS = 70;
const BESIDE = { preserveFocus: true };

export function rowsFor(pending: Pending, title: string, signal: AbortSignal): Rows {
  return pending.type === 'permission' ? permissionRows(pending) : questionRows(pending, title, signal);
}

function permissionRows(pending: PendingPermission): Rows {
  const { request, asker } = pending;
  const { command, paths, subagent } = request;
  const what = command ?? request.title;
  // A command's title may say that something else is asked for, such as access to the network.
  const more = command ? request.title : paths.map((path) => vscode.workspace.asRelativePath(path)).join(', ');
  const isCut = what.length > FITS || what.includes('\n');
  return {
    placeholder: `${subagent ? `Its subagent "${subagent}"` : asker.agentName} asks for permission`,
    subject: {
      label: `$(${request.tool === 'execute' ? 'terminal' : 'shield'}) ${inLabel(shorten(what, FITS))}`,
      detail: isCut
        ? `$(warning) Only the start is shown, of ${what.length} characters`
        : what.includes(more)
          ? undefined
          : inLabel(more),
    },
    details: details(request),
    answers: request.options.map(({ id, name, kind }) => ({
      label: `$(${ICONS[kind]}) ${inLabel(name)}`,
      run: () => pending.reply({ optionId: id }),
    })),
    more: rulesFor(pending).length > 0 ? [{ label: '$(law) Add a Rule…', run: () => addRule(pending) }] : [],
  };
}

function details({ title, tool, command, diffs, paths, text, input }: PermissionRequest): Row {
  if (diffs.length > 0) return { label: '$(diff) Show the Edit', run: () => showDiffs(diffs, false, true) };
  if (tool === 'switch_mode' && text)
    return { label: '$(checklist) Show the Plan', run: () => showText('plan.md', text, BESIDE) };
  if (tool === 'execute' && command) {
    return { label: '$(eye) Show the Whole Command', run: () => showText('command.sh', command, BESIDE) };
  }
  const whole = [title, paths.join('\n'), text, input].filter(Boolean).join('\n\n');
  return { label: '$(eye) Show the Whole Request', run: () => showText('request.txt', whole, BESIDE) };
}

function questionRows(pending: PendingQuestion, title: string, signal: AbortSignal): Rows {
  const { message, fields, url } = pending.request;
  const whole = [message, url, ...fields.map((field) => [field.title, field.description].filter(Boolean).join(': '))];
  const answer = async (): Promise<void> => {
    const given = await askQuestion(title, pending.request, signal);
    if (given) pending.reply(given);
  };
  return {
    placeholder: `${pending.asker.agentName} has a question`,
    subject: { label: `$(question) ${inLabel(shorten(message, FITS))}`, detail: url && inLabel(url) },
    details: {
      label: '$(eye) Show the Whole Question',
      run: () => showText('question.txt', whole.filter(Boolean).join('\n\n'), BESIDE),
    },
    answers: [
      { label: url ? '$(link-external) Open the Page…' : '$(comment) Answer…', run: answer },
      { label: '$(close) Decline', run: () => pending.reply({ action: 'decline' }) },
    ],
    more: [],
  };
}
