import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Activity } from '../chrome/activity.tsx';
import { Welcome } from '../chrome/welcome.tsx';
import { IconButton } from '../controls.tsx';
import { chatId, loadedFrom, loadEarlier } from '../replica.ts';
import { followEnd, following } from '../scroll/follow.ts';
import { isSelected } from '../scroll/gaps.ts';
import { watchViewport } from '../scroll/viewport.ts';
import { TOP } from '../layout.ts';
import { keepPlace } from './place.ts';
import { Rows } from './rows.tsx';

const TYPICAL_ENTRY_HEIGHT = 60;

export function Transcript(): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => keepPlace(scroller.current as HTMLElement, chatId.peek()), []);
  useLayoutEffect(() => followEnd(scroller.current as HTMLElement, content.current as HTMLElement), []);
  return (
    <div class="transcript">
      <div class="scroller" ref={scroller} role="region" aria-label="Conversation" tabIndex={0}>
        <div class="column" ref={content}>
          <Earlier />
          <Rows parent={TOP} />
          <Welcome />
          <Activity />
        </div>
      </div>
      <ToEnd />
    </div>
  );
}

/** Stands for the entries that the host has not sent, and asks for them for as long as it is near or selected. */
function Earlier(): VNode {
  const element = useRef<HTMLDivElement>(null);
  const missing = loadedFrom.value;
  useLayoutEffect(() => {
    if (missing === 0) return undefined;
    const spacer = element.current as Element;
    const loadIfSelected = (): void => {
      if (isSelected(spacer)) loadEarlier();
    };
    const unwatch = watchViewport(spacer, (near) => near && loadEarlier());
    document.addEventListener('selectionchange', loadIfSelected);
    loadIfSelected();
    return () => {
      unwatch();
      document.removeEventListener('selectionchange', loadIfSelected);
    };
  }, [missing]);
  return <div class="earlier" ref={element} style={{ height: `${missing * TYPICAL_ENTRY_HEIGHT}px` }} />;
}

function ToEnd(): VNode | null {
  if (following.value !== 'no') return null;
  return (
    <div class="to-end">
      <IconButton icon="arrow-down" label="Scroll to End" onClick={() => (following.value = 'yes')} />
    </div>
  );
}
