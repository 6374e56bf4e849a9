// A window whose default agent is the flood agent.
import { randomInt } from 'node:crypto';
import path from 'node:path';
import { fakeAgent } from '../support/fake.js';
import { until } from '../support/until.js';
import { openEditor } from '../support/workbench.js';
import { timeOf, watchFor } from './clocks.js';

/** Fresh for each run, so that nothing can be tuned to one text. */
export const SEED = Number(process.env.SEED ?? randomInt(1e6));
console.error(`SEED=${SEED}`);

let serial = 0;

/** Opens a window for `use`, which gets the editor with more methods. */
export async function inWindow(options, use) {
  const agent = fakeAgent({ name: 'Flood' });
  const profile = { ...agent.profile, args: [path.join(import.meta.dirname, 'flood-agent.js'), agent.folder] };
  const settings = { 'parley.agents': { flood: profile }, 'parley.defaultAgent': 'flood', 'git.enabled': false };
  const editor = await openEditor({ ...options, settings: { ...settings, ...options.settings } });
  const timings = () => agent.log().filter(({ event }) => event === 'timed');

  /** A blank chat in the sidebar, whose agent is up. */
  async function newChat() {
    const sessions = agent.received('session/new').length;
    await editor.execute('parley.newChat');
    await until('a session', () => agent.received('session/new').length > sessions);
    const chat = await editor.chat();
    await chat.frame.locator('main[data-status="idle"] .welcome').waitFor();
    const pressed = await timeOf(chat.frame, 'keydown');

    /** Sends a workload. `finished()` gives when Enter was pressed, and when the answer was asked, begun and shown. */
    async function start(workload) {
      const id = `end${++serial}x`;
      const text = JSON.stringify({ id, seed: SEED + serial, ...workload });
      const shown = await watchFor(chat.frame, '.entry[data-kind="message"] strong', id);
      await chat.send(text);
      const entered = await pressed();
      return async () => ({ entered, shown: await shown(), ...timings().find((each) => each.id === id) });
    }
    const idle = () => chat.frame.locator('main[data-status="idle"]').waitFor();
    async function run(workload) {
      const times = await (await start(workload))();
      await idle();
      return times;
    }
    return { ...chat, start, run, idle };
  }

  try {
    return await use(Object.assign(editor, { newChat, timings, flood: agent }));
  } catch (error) {
    console.error(`Screenshot: ${await editor.screenshot('bench-failure')}`);
    throw error;
  } finally {
    await editor.close();
  }
}
