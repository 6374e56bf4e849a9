import type { VNode } from 'preact';
import { compose } from '../composer/draft.ts';
import { Icon } from '../controls.tsx';
import { chatId, layout, meta, state, thread } from '../replica.ts';
import { FailureView } from '../transcript/failure.tsx';

const TIPS = [
  ['@', 'Add files, symbols or problems'],
  ['/review', 'Have an agent check your changes'],
  ['/rescue', 'Hand over a stuck problem'],
] as const;

/** Greets in an empty chat, and says in any chat why its agent could not start. */
export function Welcome(): VNode | null {
  const { startFailure, agentName, readOnly } = state.value;
  const { cwd } = meta.value;
  const failure = startFailure && <FailureView failure={startFailure} />;
  const empty = (layout.value, thread.entries.length === 0);
  if (!empty || readOnly || !chatId.value) return failure;
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h2>{failure || !agentName ? 'Welcome to Parley' : `Work with ${agentName}`}</h2>
      <p class="head place" title={cwd}>
        <Icon name="folder" label="Works in" />
        <span class="title">{cwd.split(/[\\/]/).findLast(Boolean)}</span>
      </p>
      <p class="muted">Any agent writes, any other agent checks, and you can see and undo what they change.</p>
      {failure ?? (
        <div class="tips">
          {TIPS.map(([text, meaning]) => (
            <button class="line" onClick={() => compose(text === '@' ? text : `${text} `)}>
              <code>{text}</code>
              <span>{meaning}</span>
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
