// What chats cost when nothing happens in them, and after they have closed.
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuShare, medians } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

/** Runs in the extension host. */
function megabytesInUse() {
  process.getBuiltinModule('v8').setFlagsFromString('--expose-gc');
  const collect = process.getBuiltinModule('vm').runInNewContext('gc');
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

async function openAndClose(editor, chats) {
  const before = await editor.evaluate(megabytesInUse);
  for (let n = 0; n < chats; n++) await (await editor.newChat()).run({ shape: 'tools', size: 2000 });
  const open = (await editor.evaluate(megabytesInUse)) - before;
  for (let n = 0; n < chats; n++) await editor.execute('parley.closeChat');
  await sleep(1000);
  return { open, closed: (await editor.evaluate(megabytesInUse)) - before };
}

/** The median of three spells, since the work of the last turn, and the editor's own, die away only slowly. */
async function atRest() {
  await sleep(1000);
  return (await medians(3, async () => ({ cpu: await cpuShare(() => sleep(1500)) }))).cpu;
}

export const measure = () =>
  inWindow({}, async (editor) => {
    // The first chat loads code and fills the traffic log, and both stay.
    await openAndClose(editor, 1);
    const memory = await atSizes([1, 10], (chats) => openAndClose(editor, chats));
    const chat = await editor.newChat();
    await chat.run({ shape: 'tools', size: 500 });
    await editor.execute('workbench.action.focusActiveEditorGroup');
    const idle = await atRest();
    const finished = await chat.start({ shape: 'running', steps: [{ hang: true }] });
    await finished();
    await editor.execute('workbench.action.focusActiveEditorGroup');
    const waiting = await atRest();
    await editor.execute('parley.stop');
    await editor.execute('workbench.action.closeSidebar');
    const hidden = await atRest();
    await editor.execute('parley.closeChat');
    const alone = await atRest();
    const share = (name, value, most) => ({ name, unit: '%', values: [value], most });
    return [
      memory('Host memory of chats with 2,000 tool calls', 'open', { unit: 'MB' }),
      memory('… once they are closed', 'closed', { unit: 'MB', most: 2 }),
      share('CPU of the editor with no chat', alone),
      share('… with an idle chat in sight', idle, alone + 2),
      share('… with a hidden chat', hidden, alone + 2),
      share('… while a tool runs in silence', waiting, alone + 5),
    ];
  });
