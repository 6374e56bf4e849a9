import type { VNode } from 'preact';
import { REMEDY_TITLES, type Failure } from '../../model/failure.ts';
import { Icon } from '../controls.tsx';
import { post } from '../host.ts';
import { Output } from './output.tsx';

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
    </div>
  );
}
