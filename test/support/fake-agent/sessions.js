// Sessions live on disk, so that a later process can list, load and resume them.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export function sessionStore({ folder, modes, configOptions }) {
  const open = new Map();
  const fileOf = (sessionId) => path.join(folder, `${sessionId}.session`);
  const append = (sessionId, entry) => fs.appendFileSync(fileOf(sessionId), `${JSON.stringify(entry)}\n`);

  function read(sessionId) {
    const [info, ...history] = fs
      .readFileSync(fileOf(sessionId), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    return { info, history };
  }

  function resume({ sessionId, cwd }) {
    if (!fs.existsSync(fileOf(sessionId))) return undefined;
    const session = {
      sessionId,
      cwd,
      options: structuredClone({ modes, configOptions }),
      turns: new Set(),
      remember: (update) => append(sessionId, update),
      history: () => read(sessionId).history,
    };
    open.set(sessionId, session);
    return session;
  }

  function create({ cwd }) {
    const sessionId = randomUUID();
    append(sessionId, { sessionId, cwd });
    return resume({ sessionId, cwd });
  }

  function describe(sessionId) {
    const { info, history } = read(sessionId);
    return { ...info, title: history[0]?.content?.text, updatedAt: fs.statSync(fileOf(sessionId)).mtime.toISOString() };
  }

  const list = () =>
    fs
      .readdirSync(folder)
      .filter((name) => name.endsWith('.session'))
      .map((name) => describe(path.parse(name).name));

  return { open, create, resume, list };
}
