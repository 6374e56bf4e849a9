import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isUnfinished } from '../../model/tool-state.ts';
import { Icon, IconButton, isComposing } from '../controls.tsx';
import { post } from '../host.ts';
import { revision, state, thread } from '../replica.ts';
import { active, Completions, completeWith, completions } from './completions.tsx';
import { caret, draft, setDraft, writeDraft } from './draft.ts';
import { stepHistory } from './history.ts';
import { ContextWarning, Footer, Pickers } from './settings.tsx';
import { send } from './send.ts';
import { acceptDrops, onPaste, refusal } from './transfer.ts';

export function Composer(): VNode {
  useLayoutEffect(acceptDrops, []);
  return (
    <div class="composer column">
      <ContextWarning />
      <div class="box">
        <Completions />
        <Chips />
        <DraftBox />
        <div class="toolbar">
          <Pickers />
          <SendButtons />
        </div>
      </div>
      <Footer />
    </div>
  );
}

function inTurn(): boolean {
  return state.value.status === 'running' || state.value.status === 'waiting';
}

/** Commands and subagents can outlive their turn. */
const inBackground = computed(
  () => state.value.status === 'idle' && (revision.value, thread.entries.some(isUnfinished)),
);

function DraftBox(): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const takeFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body && !document.querySelector(':active')) {
        box.current?.focus();
      }
    };
    const takeFocusSoon = (): void => void setTimeout(takeFocus);
    takeFocus();
    addEventListener('focus', takeFocusSoon);
    return () => removeEventListener('focus', takeFocusSoon);
  }, []);

  const trackCaret = (): void => void (caret.value = box.current?.selectionStart ?? 0);
  const completing = completions.value.length > 0;
  const { agentName } = state.value;
  return (
    <textarea
      ref={box}
      class="draft"
      rows={1}
      aria-label="Message"
      aria-autocomplete="list"
      aria-controls={completing ? 'completions' : undefined}
      aria-activedescendant={completing ? `completion-${active.value}` : undefined}
      placeholder={inTurn() ? 'Queue a message' : `Message ${agentName || 'an agent'}`}
      value={draft.value}
      onInput={(event) => {
        setDraft(event.currentTarget.value);
        trackCaret();
      }}
      onKeyDown={onKeyDown}
      onKeyUp={trackCaret}
      onClick={trackCaret}
      onPaste={onPaste}
    />
  );
}

function onKeyDown(event: KeyboardEvent): void {
  if (isComposing(event)) return;
  const modified = event.shiftKey || event.altKey || event.ctrlKey || event.metaKey;
  const handlers = modified ? [sendWith] : [completeWith, recallWith, pageWith, sendWith];
  if (!handlers.some((handle) => handle(event))) return;
  event.preventDefault();
  // The editor would act on the key as well.
  event.stopPropagation();
}

function sendWith({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (key !== 'Enter' || shiftKey || altKey) return false;
  send((ctrlKey || metaKey) && inTurn() && state.value.canSteer);
  return true;
}

/** The Page keys scroll the transcript, unless the draft is long enough to scroll itself. */
function pageWith({ key, target }: KeyboardEvent): boolean {
  const box = target as HTMLElement;
  if (!key.startsWith('Page') || box.scrollHeight > box.clientHeight) return false;
  const scroller = document.querySelector('.transcript > .scroller') as HTMLElement;
  scroller.scrollBy(0, scroller.clientHeight * (key === 'PageUp' ? -0.85 : 0.85));
  return true;
}

function recallWith({ key, target }: KeyboardEvent): boolean {
  if (key !== 'ArrowUp' && key !== 'ArrowDown') return false;
  const { value, selectionStart } = target as HTMLTextAreaElement;
  const up = key === 'ArrowUp';
  if ((up ? value.slice(0, selectionStart) : value.slice(selectionStart)).includes('\n')) return false;
  const prompt = stepHistory(value, up ? -1 : 1);
  if (prompt !== undefined) writeDraft(prompt, up ? 0 : prompt.length);
  return prompt !== undefined;
}

function SendButtons(): VNode {
  const empty = draft.value.trim() === '';
  const { status, canSteer } = state.value;
  const busy = inTurn() || status === 'stopping';
  return (
    <div class="send">
      {inTurn() && canSteer && !empty && (
        <IconButton icon="milestone" label="Steer" title="Steer This Turn (Ctrl/⌘+Enter)" onClick={() => send(true)} />
      )}
      {!(busy && empty) && (
        <IconButton
          icon="arrow-up"
          label={busy ? 'Queue' : 'Send'}
          title={busy ? 'Send After This Turn (Enter)' : 'Send (Enter)'}
          data-primary
          disabled={empty}
          onClick={() => send(false)}
        />
      )}
      {(busy || inBackground.value) && (
        <IconButton
          icon="stop-circle"
          label={busy ? 'Stop' : 'Stop Background Work'}
          onClick={() => post({ type: 'stop' })}
        />
      )}
    </div>
  );
}

function Chips(): VNode {
  const { chips } = state.value;
  const problems = [...new Set([...chips.map(({ problem }) => problem), refusal.value])].filter(Boolean);
  return (
    <>
      <div class="chips">
        {chips.map(({ id, label, icon, problem }) => (
          <span key={id} class={problem ? 'chip problem' : 'chip'} title={problem ?? label}>
            <Icon name={problem ? 'warning' : icon} />
            <span class="title">{label}</span>
            <IconButton icon="close" label={`Remove ${label}`} onClick={() => post({ type: 'detach', id })} />
          </span>
        ))}
      </div>
      <div class="problems" role="status">
        {problems.map((problem) => (
          <div>{problem}</div>
        ))}
      </div>
    </>
  );
}
