// How soon the editor answers the user, in a long chat and beside other chats that stream.
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuShare, longestStall, median, medians, watchFor } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

const RATE = 100;
/** A stream of about 20 characters an update, for `seconds`. */
const live = (seconds) => ({ shape: 'prose', size: (seconds * RATE * 20) / 1000, rate: RATE });

async function enterToWire(chat) {
  const { entered, prompted } = await chat.run({ shape: 'prose', size: 0 });
  return { enter: prompted - entered };
}

async function requestToPicker({ page, pick }, chat) {
  const shown = await watchFor(page, '.quick-input-list .monaco-list-row', 'Reject');
  const finished = await chat.start({ shape: 'prose', size: 0, steps: [{ permission: { kind: 'execute' } }] });
  const request = (await shown()) - (await finished()).began;
  await pick('Reject');
  await chat.idle();
  // Parley leaves half a second between two pickers.
  await sleep(500);
  return { request };
}

async function keyToCharacter({ box }) {
  const times = await box.evaluateHandle((element) => {
    const all = [];
    element.addEventListener('keydown', ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => all.push(performance.now() - timeStamp))),
    );
    return all;
  });
  await box.pressSequentially('typed during a stream', { delay: 70 });
  await box.fill('');
  return median(await times.jsonValue());
}

/** The CPU share of a stream, and then the delay of a key in it. */
async function whileStreaming(chat) {
  const finished = await chat.start(live(5));
  const cpu = await cpuShare(() => sleep(2500));
  const key = await keyToCharacter(chat);
  await finished();
  await chat.idle();
  return { cpu, key };
}

async function scrollUp({ page }, { frame }) {
  await frame.getByRole('region', { name: 'Conversation' }).hover();
  for (let turn = 0; turn < 40; turn++) await page.mouse.wheel(0, -600);
}

async function resize(editor) {
  for (const width of [700, 350, 550, 300]) await editor.sidebarWidth(width);
}

async function inLongChat(editor, calls) {
  const chat = await editor.newChat();
  await chat.run({ shape: 'tools', size: calls });
  const figures = {
    ...(await medians(5, () => enterToWire(chat))),
    ...(await medians(3, () => requestToPicker(editor, chat))),
    ...(await whileStreaming(chat)),
    scroll: await longestStall(chat.frame, () => scrollUp(editor, chat)),
    resize: await longestStall(chat.frame, () => resize(editor)),
  };
  await editor.execute('parley.closeChat');
  return figures;
}

/** Adds chats that stream until there are `count`, with the one in sight. */
async function amongChats(editor, count, streaming) {
  for (let n = streaming; n < count - 1; n++) {
    const other = await editor.newChat();
    await other.send(JSON.stringify({ id: 'other', seed: n, ...live(180) }));
    await other.frame.locator('.entry[data-kind="message"]').waitFor();
  }
  return whileStreaming(await editor.newChat());
}

export const measure = () =>
  inWindow({ files: { 'README.md': '' }, git: true }, async (editor) => {
    const long = await atSizes([500, 5000], (calls) => inLongChat(editor, calls));
    const many = await atSizes([10, 100], (count) => amongChats(editor, count, count === 10 ? 0 : 9));
    return [
      long('Enter to the prompt on the wire, in a chat of (tool calls)', 'enter', { growth: 10 }),
      long('… a request to its quick-pick', 'request', { growth: 10 }),
      long('… CPU of a stream', 'cpu', { unit: '%', growth: 10 }),
      long('… key to character during it', 'key', { most: 100 }),
      long('… longest stall in scrolling', 'scroll', { most: 100 }),
      long('… longest stall in resizing', 'resize', { most: 100 }),
      many('CPU of chats that stream at once', 'cpu', { unit: '%', growth: 10 }),
      many('… key to character', 'key', { most: 100 }),
    ];
  });
