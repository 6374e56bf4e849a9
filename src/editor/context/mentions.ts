// What `@` offers, and what each offer attaches.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import type { Chat } from '../../chats/chat.ts';
import { uncommittedDiff } from '../../jobs/rescue/diff.ts';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import { nameStart } from '../../model/context/path-index.ts';
import { Inapplicable } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import type { Mention } from '../../model/messages.ts';
import type { Attachment } from '../../model/thread.ts';
import { fenced } from '../../model/transcript.ts';
import type { ChatView } from '../chat/chat-view.ts';
import { saveDirty } from '../editor-files.ts';
import type { Parley } from '../parley.ts';
import { recentCommands, terminalAttachment } from '../terminal-history.ts';
import { fileAttachment } from './files.ts';
import { problemsAttachment, problemsIn } from './sources.ts';
import { symbolAttachment, symbolsMatching, type SymbolPlace } from './symbols.ts';
import { WorkspacePaths, type FoundPath } from './workspace-paths.ts';

/** Language servers are asked only once the typing pauses. */
const SYMBOL_DELAY_MS = 120;
const TERMINAL_COMMANDS = 5;

type Target =
  | { kind: 'file'; file: string }
  | { kind: 'diff'; folder: string }
  | { kind: 'symbol'; place: SymbolPlace }
  | { kind: 'problems' | 'terminal' };

export class Mentions {
  readonly paths: WorkspacePaths;
  private asked = 0;

  constructor(private readonly parley: Parley) {
    this.paths = new WorkspacePaths(parley);
  }

  /** Answers at once with what is at hand, and again when symbols or a newer list of files have come. */
  async complete({ session: { roots } }: Chat, query: string, view: Pick<ChatView, 'post'>): Promise<void> {
    const asked = ++this.asked;
    let sent: Mention[] | undefined;
    const send = (mentions: Mention[]): void => {
      if (asked !== this.asked || isDeepStrictEqual(mentions, sent)) return;
      view.post({ type: 'mentions', query, mentions: (sent = mentions) });
    };
    const onlySymbols = query.startsWith('#');
    // After a bare `@`, the file in the editor is the likeliest.
    const ahead = query ? 0 : Math.min(1, openFiles(roots).length);
    const atHand = (): Mention[] =>
      onlySymbols ? [] : this.files(query, roots).toSpliced(ahead, 0, ...specials(query, roots));
    // A bare `@` has something to offer even before the files are listed.
    if (!query) send(atHand());
    if (!onlySymbols) {
      await this.paths.ready();
      send(atHand());
    }
    await Promise.all([delay(SYMBOL_DELAY_MS), onlySymbols || this.paths.refresh()]);
    if (asked !== this.asked) return;
    const first = atHand();
    if (!onlySymbols) send(first);
    if (query.length < 2 || query.includes('/')) return onlySymbols ? send([]) : undefined;
    const symbols = await symbolsMatching(query.replace(/^#/, ''), CONTEXT_LIMITS.mentions);
    send([...first, ...symbols.map(({ place, ...shown }) => mention({ kind: 'symbol', place }, shown))]);
  }

  async attachment({ session: { roots } }: Chat, key: string): Promise<Attachment> {
    const target = JSON.parse(key) as Target;
    switch (target.kind) {
      case 'file':
        return fileAttachment(vscode.Uri.file(target.file));
      case 'symbol':
        return symbolAttachment(target.place);
      case 'problems':
        return problemsAttachment(roots) ?? nothing('The editor shows no errors or warnings.');
      case 'terminal':
        return terminalOutput();
      case 'diff':
        return diffAttachment(this.parley.context.globalStorageUri.fsPath, target.folder);
    }
  }

  private files(query: string, roots: string[]): Mention[] {
    const found = [...(query ? [] : openFiles(roots)), ...this.paths.search(query, CONTEXT_LIMITS.mentions)];
    const unique = new Map(found.map(({ file, shown }) => [file, shown]));
    return [...unique].slice(0, CONTEXT_LIMITS.mentions).map(([file, shown]) => {
      const name = nameStart(shown);
      const icon = shown.endsWith('/') ? 'folder' : 'file';
      return mention(
        { kind: 'file', file },
        { label: shown.slice(name), description: shown.slice(0, name).slice(0, -1), icon },
      );
    });
  }
}

/** The last few commands of a terminal, which is the active one unless that has run none. */
export function terminalOutput(terminal?: vscode.Terminal): Attachment {
  const own = recentCommands(terminal ?? vscode.window.activeTerminal);
  const commands = own.length > 0 || terminal ? own : recentCommands();
  if (commands.length > 0) return terminalAttachment(commands.slice(-TERMINAL_COMMANDS));
  return nothing(
    'Parley has seen no terminal command. It sees those that run after it starts, with shell integration on.',
  );
}

async function diffAttachment(storage: string, folder: string): Promise<Attachment> {
  // Sending the message would save them too, and the diff is to be of what the agent will find.
  await saveDirty([folder]);
  const diff = await uncommittedDiff(storage, folder, CONTEXT_LIMITS.text);
  if (!diff) return nothing(`${path.basename(folder)} has no uncommitted changes, or no commit to compare with.`);
  const text = `Uncommitted changes in ${folder}:\n\n${fenced(diff.text, 'diff')}`;
  return {
    id: `diff ${folder}`,
    label: `Diff of ${count(diff.files, 'file')}`,
    icon: 'git-compare',
    content: { type: 'text', text },
  };
}

function specials(query: string, roots: string[]): Mention[] {
  const isMeant = (...words: string[]): boolean => words.some((word) => word.startsWith(query.toLowerCase()));
  const offers: Mention[] = [];
  if (isMeant('problems')) {
    const { length } = problemsIn(roots);
    const description = length > 0 ? count(length, 'error or warning', 'errors and warnings') : 'No errors or warnings';
    offers.push(mention({ kind: 'problems' }, { label: 'problems', description, icon: 'warning' }));
  }
  for (const folder of isMeant('diff', 'git') ? roots : []) {
    const description = `Uncommitted changes${roots.length > 1 ? ` in ${path.basename(folder)}` : ''}`;
    offers.push(mention({ kind: 'diff', folder }, { label: 'diff', description, icon: 'git-compare' }));
  }
  if (isMeant('terminal')) {
    const description = 'Recent commands and their output';
    offers.push(mention({ kind: 'terminal' }, { label: 'terminal', description, icon: 'terminal' }));
  }
  return offers;
}

function openFiles(roots: string[]): FoundPath[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .flatMap(({ input }) => (input instanceof vscode.TabInputText ? input.uri : []))
    .filter(({ scheme, fsPath }) => scheme === 'file' && roots.some((root) => isInside(root, fsPath)))
    .map((uri) => ({ file: uri.fsPath, shown: vscode.workspace.asRelativePath(uri) }));
}

function mention(target: Target, shown: Omit<Mention, 'key'>): Mention {
  return { key: JSON.stringify(target), ...shown };
}

function nothing(why: string): never {
  throw new Inapplicable(why);
}
