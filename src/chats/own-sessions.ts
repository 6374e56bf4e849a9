import fs from 'node:fs/promises';
import path from 'node:path';
import type { Session } from '../agents/session/session.ts';
import { makeFolder } from '../disk/make-folder.ts';

/**
 * The agents' sessions that Parley itself has opened, one id a line. An agent lists these beside those of its CLI,
 * but each is a stored chat already, or a job, or was left behind by a message that was edited or a chat that was deleted.
 */
export class OwnSessions {
  private readonly file: string;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(storage: string) {
    this.file = path.join(storage, 'chats', 'sessions-1');
  }

  watch(session: Session): void {
    let known = session.thread.meta.sessionId;
    session.on('patch', (patch) => {
      // A copy's sessions are listed under its folder, never the workspace's.
      const id = patch.op === 'meta' && !session.setup.lock && !session.setup.origin && patch.fields.sessionId;
      if (id && id !== known) this.add((known = id));
    });
  }

  add(sessionId: string): void {
    this.writing = this.writing
      .then(() => makeFolder(path.dirname(this.file)))
      .then(() => fs.appendFile(this.file, `\n${sessionId}`, { mode: 0o600 }))
      // The worst that follows is a row too many in History.
      .catch(() => {});
  }

  async all(): Promise<Set<string>> {
    await this.writing;
    return new Set((await fs.readFile(this.file, 'utf8').catch(() => '')).split('\n'));
  }
}
