import type { VNode } from 'preact';
import { Announcer } from './chrome/announcer.tsx';
import { Tabs } from './chrome/tabs.tsx';
import { Tray } from './chrome/tray.tsx';
import { Composer } from './composer/composer.tsx';
import { FindBar } from './find/find-bar.tsx';
import { chatId, state } from './replica.ts';
import { Transcript } from './transcript/transcript.tsx';

export function App(): VNode {
  const { status, readOnly } = state.value;
  return (
    <main data-status={status} data-chat={chatId.value || undefined}>
      <h1 class="unseen">Parley</h1>
      <Tabs />
      <FindBar />
      <Transcript key={chatId.value} />
      <Tray />
      {!readOnly && <Composer />}
      <Announcer />
    </main>
  );
}
