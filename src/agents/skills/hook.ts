import type { LauncherHost } from '../profiles/host.ts';
import type { SessionHook } from '../session/setup.ts';

/** Sends the skills of `SessionSetup.skills` with the first prompt that an agent's session gets. */
export function skillsHook(host: LauncherHost, setting: () => unknown): SessionHook {
  return {
    async beforeTurn(session, { signal, context }) {
      const { skills: names = [], lock } = session.setup;
      if (names.length === 0 || session.thread.meta.sessionId) return;
      const [{ loadSkills, skillNamed }, { attachmentOf }] = await Promise.all([
        import('./library.ts'),
        import('./skill.ts'),
      ]);
      const library = await loadSkills(setting(), { host, signal });
      for (const name of new Set(names)) context.push(await attachmentOf(skillNamed(name, library), Boolean(lock)));
      session.notice('info', `Using the skill${names.length > 1 ? 's' : ''} ${names.join(', ')}`);
    },
  };
}
