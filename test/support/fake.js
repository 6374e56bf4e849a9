// A test's handle on the fake agent. The two talk through files, so it works whoever starts the process.
import fs from 'node:fs';
import path from 'node:path';
import { promptText } from './fake-agent/steps.js';
import { readText, tempFolder, writeFiles } from './folders.js';

/** docs/development.md lists the behaviours and the steps. */
export function fakeAgent({ folder = tempFolder(), ...behaviour } = {}) {
  const log = () =>
    (readText(folder, 'log.jsonl') ?? '')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const events = (name) => log().filter(({ event }) => event === name);
  const received = (method) =>
    events('received')
      .filter((entry) => entry.method === method)
      .map(({ params }) => params);

  return {
    folder,
    profile: {
      name: behaviour.name ?? 'Fake',
      command: process.execPath,
      args: [path.join(import.meta.dirname, 'fake-agent.js'), JSON.stringify({ folder, ...behaviour })],
    },
    /** Overrides the behaviour of later launches without changing the profile. */
    behave: (changes) => writeFiles(folder, { 'behaviour.json': JSON.stringify(changes) }),
    /** Queues the steps of one turn, for the next prompt that contains `when`. */
    script(steps, { when = '' } = {}) {
      writeFiles(folder, { draft: JSON.stringify({ when, steps }) });
      const order = String(process.hrtime.bigint()).padStart(20, '0');
      fs.renameSync(path.join(folder, 'draft'), path.join(folder, `${order}.turn`));
    },
    release: (gate) => writeFiles(folder, { [gate]: '' }),
    log,
    received,
    launches: () => events('launched'),
    prompts: () => received('session/prompt').map(promptText),
    answers: (method) => events('answered').filter((entry) => !method || entry.method === method),
    grandchildren: () => events('spawned').map(({ grandchild }) => grandchild),
  };
}
