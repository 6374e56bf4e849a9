// Completes `/` with commands and `@` with whatever the host can attach.
import { computed, effect, signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Mention } from '../../model/messages.ts';
import type { AgentCommand } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { post, receive } from '../host.ts';
import { meta } from '../replica.ts';
import { caret, draft, writeDraft } from './draft.ts';

const OWN_COMMANDS: AgentCommand[] = [
  { name: 'review', description: 'Have an agent review your changes' },
  { name: 'adversarial-review', description: 'Have an agent challenge the design', hint: 'what to focus on' },
  { name: 'rescue', description: 'Hand a stuck problem to an agent', hint: 'the problem' },
];

interface Completion extends Omit<Mention, 'key'> {
  accept(): void;
}

/** The `/word` or `@word` that ends at the cursor. */
const word = computed(() => {
  const lead = draft.value.slice(0, caret.value);
  return /^\/\S*$/.exec(lead)?.[0] ?? /(?<=^|\s)@\S*$/.exec(lead.slice(-300))?.[0] ?? '';
});
const dismissed = signal(false);
const found = signal<{ query: string; mentions: Mention[] } | undefined>(undefined);
/** Enter was pressed while the list was still that of fewer letters. */
let acceptWhenFound = false;

export const active = signal(0);
export const completions = computed((): Completion[] => {
  if (dismissed.value || !word.value) return [];
  return word.value.startsWith('/') ? commands(word.value.slice(1)) : (found.value?.mentions.map(mention) ?? []);
});

effect(() => {
  active.value = 0;
  dismissed.value = acceptWhenFound = false;
  if (word.value.startsWith('@')) post({ type: 'mention', query: word.value.slice(1) });
  else found.value = undefined;
});

receive('mentions', (reply) => {
  if (word.value !== `@${reply.query}`) return;
  // A second answer to one query only adds rows, and must not move the reader's choice.
  if (found.value?.query !== reply.query) active.value = 0;
  found.value = reply;
  if (acceptWhenFound) completions.value[0]?.accept();
  acceptWhenFound = false;
});

function commands(query: string): Completion[] {
  const own = new Set(OWN_COMMANDS.map(({ name }) => name));
  const rank = ({ name }: AgentCommand): number =>
    name === query ? -1 : name.toLowerCase().indexOf(query.toLowerCase());
  return [...OWN_COMMANDS, ...meta.value.commands.filter(({ name }) => !own.has(name))]
    .filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description, hint }) => ({
      label: `/${name}`,
      description: hint ? `${description} (${hint})` : description,
      icon: own.has(name) ? 'comment-discussion' : 'symbol-event',
      accept: () => replaceWord(`/${name} `),
    }));
}

function mention({ key, ...shown }: Mention): Completion {
  const accept = (): void => {
    post({ type: 'attach', key });
    replaceWord(`${shown.label} `);
  };
  return { ...shown, accept };
}

function replaceWord(text: string): void {
  const lead = draft.value.slice(0, caret.value - word.value.length) + text;
  writeDraft(lead + draft.value.slice(caret.value), lead.length);
}

/** Acts on a key that is meant for the list, and says whether it was. */
export function completeWith({ key }: KeyboardEvent): boolean {
  const { length } = completions.value;
  const chosen = completions.value[active.value];
  if (!chosen) return false;
  if (key === 'Escape') dismissed.value = true;
  else if (key === 'ArrowDown') active.value = (active.value + 1) % length;
  else if (key === 'ArrowUp') active.value = (active.value + length - 1) % length;
  else if (key !== 'Enter' && key !== 'Tab') return false;
  else if (found.value && `@${found.value.query}` !== word.value) acceptWhenFound = true;
  // A command that is typed out in full is sent.
  else if (key === 'Enter' && chosen.label === draft.value && !found.value) return false;
  else chosen.accept();
  return true;
}

export function Completions(): VNode | null {
  useLayoutEffect(() => {
    document.querySelector('.completions [aria-selected="true"]')?.scrollIntoView({ block: 'nearest' });
  });
  if (completions.value.length === 0) return null;
  return (
    <ul
      id="completions"
      class="completions"
      role="listbox"
      aria-label="Suggestions"
      // The composer keeps the focus.
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.value.map((completion, index) => (
        <li
          id={`completion-${index}`}
          class="line"
          role="option"
          aria-selected={index === active.value}
          onClick={() => completion.accept()}
        >
          <Icon name={completion.icon} />
          <span class="title name">{completion.label}</span>
          <span class="title folder">{completion.description}</span>
        </li>
      ))}
    </ul>
  );
}
