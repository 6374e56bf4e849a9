// What teammates and scripts have around them in the editor, with no editor.
import { carryOut, prepareReview } from '../../src/jobs/review/run.ts';
import { TeamServer } from '../../src/jobs/teammates/server.ts';
import { toMarkdown } from '../../src/model/review/markdown.ts';
import { reviewersOf } from '../../src/model/review/options.ts';
import { testRescues } from './rescues.js';

const decode = async (bytes) => new TextDecoder().decode(bytes);

/** `options.teammates` is read live. The result is a `TeamHost`, and with `options.folder` an `AutomationHost`. */
export function testTeams(launcher, options = {}) {
  const rescues = testRescues(launcher);
  const { sessions, jobs, storage } = rescues;

  async function review({ target = { kind: 'working-tree' }, ...request }, extras) {
    let report, failure;
    const work = async (context) => {
      const onSession = (session, label) => {
        context.watch(session, label);
        extras.onSession?.(session);
      };
      const host = { sessions, storage, decode, signal: context.signal, onSession };
      try {
        report = await carryOut(
          await prepareReview({ ...request, target, reviewers: reviewersOf(request, 'fake') }, host),
          host,
        );
      } catch (error) {
        throw (failure = error);
      }
      const state = { failed: 'failed', cancelled: 'cancelled' }[report.status] ?? 'completed';
      const pass = report.passes.find((each) => each.failure);
      return { state, summary: report.verdict, result: toMarkdown(report), failure: pass?.failure };
    };
    const spec = { kind: 'review', title: 'Review', cwd: request.cwd, chatId: extras.chatId };
    const { id, ended } = await jobs.start(spec, work, extras);
    extras.onJob?.(id);
    await ended;
    if (failure) throw failure;
    return report;
  }

  const host = {
    ...rescues,
    review,
    rescue: (request, extras) => rescues.start({ ...request, ...extras }),
    teammates: () => options.teammates ?? [],
    waitMs: options.waitMs,
    launcher: launcher.host,
    defaultAgent: () => 'fake',
    folder: () => options.folder,
    skills: () => [],
    save: async () => [],
    async dispose() {
      server.dispose();
      await rescues.dispose();
    },
  };
  const server = new TeamServer(host);
  sessions.hooks.push({ mcpServers: (session) => server.serversFor(session) });
  return host;
}
