import { fakeAgent } from '../../support/fake.js';
import { tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until } from '../../support/until.js';

/** Gives each test a way to make sessions on the fake agent, and ends them afterwards. */
export function useSessions() {
  const made = [];
  afterEach(() => Promise.all(made.splice(0).map((sessions) => sessions.dispose())));

  return ({ behaviour, profile, files, ...host } = {}) => {
    const agent = fakeAgent(behaviour);
    const sessions = testSessions(testLauncher({ agents: { fake: { ...agent.profile, ...profile } } }), host);
    const cwd = tempFolder(files);
    made.push(sessions);
    const open = (setup) => sessions.open({ purpose: 'chat', agent: 'fake', cwd, ...setup });
    const pending = (count = 1) =>
      until(`${count} requests`, () => sessions.requests.list().length === count && sessions.requests.list());
    return { agent, sessions, cwd, open, pending };
  };
}

export const run = (session, steps) => session.prompt(JSON.stringify(steps));
export const entriesOf = (session, kind) => session.thread.entries.filter((entry) => entry.kind === kind);
export const said = (session, text) =>
  until(text, () => entriesOf(session, 'message').some((entry) => entry.text.includes(text)));
export const command = (line) => ({ title: line, kind: 'execute', rawInput: { command: line } });
