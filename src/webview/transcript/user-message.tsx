import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Attachment, UserEntry } from '../../model/thread.ts';
import { CopyButton, Icon, IconButton, isComposing } from '../controls.tsx';
import { post } from '../host.ts';
import { Link } from '../markdown/link.tsx';
import { recall, remember } from '../memory.ts';
import { chatId, state } from '../replica.ts';
import { following } from '../scroll/follow.ts';
import { proseHeight, textPages } from '../scroll/lines.ts';
import { Paged } from '../scroll/paged.tsx';

export function UserMessage({ at, entry }: { at: number; entry: UserEntry }): VNode {
  const [edited, setEdited] = useState(() => {
    const { editing } = recall(chatId.peek());
    return editing?.at === at && editing.time === entry.time ? editing.text : undefined;
  });
  const edit = (text?: string): void => {
    setEdited(text);
    remember(chatId.peek(), { editing: text === undefined ? undefined : { at, time: entry.time, text } });
  };
  const { readOnly, status } = state.value;
  const canGoBack = !readOnly && !entry.steered && status === 'idle';
  if (edited !== undefined) return <Editor at={at} text={edited} canRun={canGoBack} edit={edit} />;
  return (
    <div class="user" role="group" aria-label="Your message">
      {entry.steered && <div class="muted aside">Sent during the turn</div>}
      <div class="verbatim scroller" tabIndex={entry.text.length > 200 || entry.text.includes('\n') ? 0 : undefined}>
        <Paged pages={textPages(entry.text)} seenFrom="start" height={proseHeight} text={String}>
          {(page) => page}
        </Paged>
      </div>
      {entry.attachments.length > 0 && <div class="chips">{entry.attachments.map(renderAttachment)}</div>}
      <div class="actions">
        {canGoBack && <IconButton icon="edit" label="Edit and Run Again" onClick={() => edit(entry.text)} />}
        {canGoBack && (
          <IconButton
            icon="discard"
            label="Restore Files to Before This Message"
            onClick={() => post({ type: 'restore', at })}
          />
        )}
        <CopyButton label="Copy as Markdown" text={() => entry.text} />
      </div>
    </div>
  );
}

function renderAttachment({ label, icon, content }: Attachment): VNode {
  const hasPicture = content.type === 'image' && content.data !== '';
  return (
    <span class="chip" title={label}>
      {hasPicture ? <img src={`data:${content.mimeType};base64,${content.data}`} alt="" /> : <Icon name={icon} />}
      <span class="title">{'uri' in content ? <Link href={content.uri}>{label}</Link> : label}</span>
    </span>
  );
}

interface EditorProps {
  at: number;
  text: string;
  canRun: boolean;
  /** With no text, closes it. */
  edit: (text?: string) => void;
}

function Editor({ at, text, canRun, edit }: EditorProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // One that comes back with its page must not pull the user from elsewhere.
    if (document.hasFocus()) box.current?.focus();
    box.current?.setSelectionRange(text.length, text.length);
  }, []);
  const ready = canRun && text.trim() !== '';
  const leave = (): void => {
    edit();
    document.querySelector<HTMLElement>('.draft')?.focus();
  };
  const run = (): void => {
    post({ type: 'rerun', at, text });
    following.value = 'yes';
    leave();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (event.key === 'Escape') leave();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    if (ready) run();
  };
  return (
    <div class="editing">
      <div class="box">
        <textarea
          ref={box}
          aria-label="Edited message"
          value={text}
          onInput={(event) => edit(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="muted">The chat and your files go back to before this message.</div>
      <div class="buttons">
        <button class="button" disabled={!ready} onClick={run}>
          Run Again
        </button>
        <button class="button secondary" onClick={leave}>
          Cancel
        </button>
      </div>
    </div>
  );
}
