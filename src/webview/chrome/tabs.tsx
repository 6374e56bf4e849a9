import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChatTab } from '../../model/messages.ts';
import { Icon, IconButton } from '../controls.tsx';
import { post } from '../host.ts';
import { chatId, state } from '../replica.ts';
import { StatusIcon } from '../transcript/status.tsx';

export function Tabs(): VNode | null {
  const { tabs } = state.value;
  if (tabs.length < 2) return null;
  return (
    <nav class="tabs" aria-label="Open chats">
      {tabs.map((tab) => (
        <Tab key={tab.id} tab={tab} current={tab.id === chatId.value} />
      ))}
    </nav>
  );
}

function Tab({ tab, current }: { tab: ChatTab; current: boolean }): VNode {
  const { id, title, status, agentName, unread } = tab;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (current) element.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [current]);
  const close = (): void => post({ type: 'closeChat', chatId: id });
  return (
    <div class="tab" ref={element} aria-current={current} onAuxClick={({ button }) => button === 1 && close()}>
      <button class="line" title={`${agentName}: ${title}`} onClick={() => post({ type: 'showChat', chatId: id })}>
        {status !== 'idle' && <StatusIcon status={status === 'waiting' ? 'waiting' : 'running'} />}
        {status === 'idle' && unread && <Icon name="comment-unresolved" label="Unread" />}
        <span class="title">{title}</span>
      </button>
      <IconButton icon="close" label={`Close ${title}`} onClick={close} />
    </div>
  );
}
