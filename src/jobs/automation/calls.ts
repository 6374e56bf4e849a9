// The calls of the API, given options as they came.
import type { Session } from '../../agents/session/session.ts';
import type * as api from '../../api.d.ts';
import { failureOf, messageOf } from '../../model/failure.ts';
import { parseOptions } from '../../model/options.ts';
import { toMarkdown } from '../../model/review/markdown.ts';
import { parseReviewOptions } from '../../model/review/options.ts';
import { isRefuted, openFindings, type Report } from '../../model/review/report.ts';
import type { AutomationHost } from './host.ts';
import { schemas } from './options.ts';
import { policyOf } from './policy.ts';
import { checkNames } from './resolve.ts';
import { ScriptSession } from './script-session.ts';
import { usageOf, watch } from './updates.ts';

export async function run(host: AutomationHost, given: unknown): Promise<api.RunResult> {
  const { prompt, ...options } = parseOptions(schemas.run, given);
  return (await ScriptSession.prepare(host, options)).run(prompt);
}

export async function openSession(host: AutomationHost, given: unknown): Promise<api.AgentSession> {
  const script = await ScriptSession.prepare(host, parseOptions(schemas.session, given));
  await script.start();
  const prompt = async (text: string): Promise<api.RunResult> =>
    script.prompt(parseOptions(schemas.run, { prompt: text }).prompt);
  return {
    get agent() {
      return script.agent;
    },
    prompt: (text) => prompt(text).catch(rethrowCoded),
    cancel: () => script.cancel(),
    close: () => script.close(),
  };
}

export async function fullReview(host: AutomationHost, given: unknown): Promise<Report> {
  const { signal, onUpdate, onTraffic, ...rest } = parseOptions(schemas.review, given);
  const options = { ...parseReviewOptions(rest), cwd: await checkNames(host, rest) };
  const onSession = (session: Session): void => watch(session, { onUpdate, onTraffic }, host.sessions.host.log);
  return host.review(options, { signal, onSession, quiet: true });
}

export async function review(host: AutomationHost, given: unknown): Promise<api.ReviewReport> {
  return publishedReport(await fullReview(host, given));
}

export function publishedReport(report: Report): api.ReviewReport {
  const { status, verdict, root, reviewed, skipped, cost } = report;
  const findings = openFindings(report).map((finding) => {
    const { severity, title, body, location, suggestion } = finding;
    return { severity, title, body, location, suggestion, refuted: isRefuted(finding) };
  });
  return { status, verdict, findings, root, reviewed, skipped, cost, markdown: toMarkdown(report) };
}

export async function rescue(host: AutomationHost, given: unknown): Promise<api.RescueResult> {
  const { signal, onUpdate, permissions = 'ask', ...options } = parseOptions(schemas.rescue, given);
  const { log } = host.sessions.host;
  const cwd = await checkNames(host, options);
  const onError = (error: unknown): void => log.warn(`The permissions callback failed: ${messageOf(error)}`);
  const policy = permissions === 'ask' ? permissions : policyOf(permissions, { onError });
  // The user has to hear of a result that waits to be applied.
  const { id, ended } = await host.rescue(
    { ...options, cwd },
    { signal, permissions: policy, quiet: !options.background },
  );
  const session = await host.jobs.firstSessionOf(id);
  if (session) watch(session, { onUpdate }, log);
  const job = await ended;
  const status = job.state === 'completed' ? job.state : job.failure ? 'failed' : 'cancelled';
  return { jobId: id, status, summary: job.summary ?? '', text: job.result ?? '', usage: usageOf(job) };
}

export function rethrowCoded(error: unknown): never {
  const code: api.ParleyError['code'] = failureOf(error).cause;
  throw Object.assign(error instanceof Error ? error : new Error(messageOf(error)), { code });
}
