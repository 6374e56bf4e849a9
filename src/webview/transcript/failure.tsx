import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { REMEDY_TITLES, type Failure } from '../../model/failure.ts';
import { Icon } from '../controls.tsx';
import { post } from '../host.ts';
import { layout } from '../replica.ts';
import { Output } from './output.tsx';

/** Remedies act on the latest prompt, so a failure loses them once the chat has moved on. */
export function TurnFailure({ at, failure }: { at: number; failure: Failure }): VNode {
  const isPast = useComputed(() => at < layout.value.latestPrompt).value;
  return <FailureView failure={isPast ? { ...failure, remedies: [] } : failure} />;
}

export function FailureView({ failure: { cause, title, advice, detail, remedies } }: { failure: Failure }): VNode {
  // To a new user these are the next step, not something that went wrong.
  const severity = cause === 'missing' || cause === 'sign-in' ? 'info' : 'error';
  return (
    <div class={`card failure ${severity}`} data-cause={cause}>
      <div class="card-title">
        <Icon name={severity} label={severity} />
        <span>{title}</span>
      </div>
      {advice && <p class="verbatim">{advice}</p>}
      {detail && <Output text={detail} />}
      {remedies.length > 0 && (
        <div class="buttons aside">
          {remedies.map((remedy, index) => (
            <button
              class={index === 0 ? 'button' : 'button secondary'}
              data-remedy={remedy}
              onClick={() => post({ type: 'remedy', remedy })}
            >
              {REMEDY_TITLES[remedy]}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
