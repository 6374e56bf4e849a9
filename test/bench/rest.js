// What chats cost when nothing happens in them, and after they have closed.
import { setTimeout as sleep } from 'node:timers/promises';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

const REST_SECONDS = 5;
const OWN_FILE = /parley\.parley[^/]*\/dist\//;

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

/** Runs in the extension host. */
async function inspect(_, [method, params]) {
  const { Session } = process.getBuiltinModule('inspector/promises');
  if (!globalThis.benchInspector) (globalThis.benchInspector = new Session()).connect();
  return globalThis.benchInspector.post(method, params);
}

/** The editor's own use of the CPU would drown Parley's, so this counts each call of a function in Parley's files. */
async function callsAtRest(send) {
  await send('Profiler.enable');
  await send('Profiler.startPreciseCoverage', { callCount: true });
  await send('Profiler.takePreciseCoverage');
  await sleep(REST_SECONDS * 1000);
  const { result } = await send('Profiler.takePreciseCoverage');
  await send('Profiler.stopPreciseCoverage');
  const own = result.filter(({ url }) => OWN_FILE.test(url)).flatMap(({ functions }) => functions);
  return own.reduce((sum, { ranges }) => sum + ranges[0].count, 0) / REST_SECONDS;
}

async function atRest(editor) {
  await editor.execute('workbench.action.focusActiveEditorGroup');
  await sleep(2000);
  const browser = await editor.page.context().newCDPSession(editor.page);
  const [host, page] = await Promise.all([
    callsAtRest((method, params) => editor.evaluate(inspect, [method, params])),
    callsAtRest((method, params) => browser.send(method, params)),
  ]);
  await browser.detach();
  return { host, page };
}

async function redrawsAtRest({ frame }) {
  const seen = await frame.evaluateHandle(() => {
    const count = { redraws: 0 };
    const everything = { subtree: true, childList: true, characterData: true, attributes: true };
    new MutationObserver(() => count.redraws++).observe(document.body, everything);
    return count;
  });
  await sleep(REST_SECONDS * 1000);
  return (await seen.jsonValue()).redraws / REST_SECONDS;
}

export const measure = () =>
  inWindow({}, async (editor) => {
    // The first chat loads code and fills the traffic log, and both stay.
    await openAndClose(editor, 1);
    const memory = await atSizes([1, 10], (chats) => openAndClose(editor, chats));
    const chat = await editor.newChat();
    await chat.run({ shape: 'tools', size: 500 });
    const idle = await atRest(editor);
    const finished = await chat.start({ shape: 'prose', size: 18, rate: 100 });
    const streaming = await atRest(editor);
    await finished();
    await chat.idle();
    await (
      await chat.start({ shape: 'running', steps: [{ hang: true }] })
    )();
    const [waiting, redraws] = await Promise.all([atRest(editor), redrawsAtRest(chat)]);
    await editor.execute('parley.stop');
    await chat.idle();
    await editor.execute('workbench.action.closeSidebar');
    const hidden = await atRest(editor);
    const rate = (name, value, most) => ({ name, unit: '/s', values: [value], most });
    const calls = (when, { host, page }, most) => rate(when, host + page, most);
    return [
      memory('Host memory of chats with 2,000 tool calls', 'open', { unit: 'MB' }),
      memory('… once they are closed', 'closed', { unit: 'MB', most: 2 }),
      rate('Calls of Parley’s functions during a stream, in the host', streaming.host),
      rate('… in the page', streaming.page),
      calls('… in both, with an idle chat in sight', idle, 0),
      calls('… with a hidden chat', hidden, 0),
      calls('… while a tool runs in silence', waiting),
      rate('… redraws meanwhile', redraws, 2),
    ];
  });
