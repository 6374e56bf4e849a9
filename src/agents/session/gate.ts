import type { Reducer } from '../../model/reducer.ts';
import type { Asker, RequestQueue } from '../../model/request-queue.ts';
import { allows, automatic } from '../../model/requests.ts';
import type { Answer, Decision, PermissionOption, PermissionRequest, Question } from '../../model/requests.ts';
import { describeRule, findRule, type Rule } from '../../model/rules.ts';
import { diffsOf, proseOf } from '../../model/tool-state.ts';
import type { SessionHost } from '../host.ts';
import { absolute, resolveLinks, withSlashes } from '../paths.ts';
import type { ToolEvent } from '../peer.ts';
import { isProtected } from '../protected.ts';
import type { SessionSetup } from './setup.ts';

const MAX_OPEN = 100;

/** The user's rule that answers a request from `asker`, if any does. */
export async function ruleFor(host: SessionHost, asker: Asker, request: PermissionRequest): Promise<Rule | undefined> {
  const rules = host.rules();
  if (rules.length === 0) return undefined;
  const roots = (await Promise.all(asker.roots.map((root) => resolveLinks(root)))).map(withSlashes);
  const spelled = { ...request, paths: request.paths.map(withSlashes) };
  return findRule(rules, spelled, { agent: asker.agent, roots, isProtected });
}

/** Decides one session's requests: by reject rules, then its policy, then allow rules, then the user. */
export class Gate {
  /** Whether a request has been rejected since this was last cleared. */
  rejected = false;
  /** Files that a request named and that the user allowed. */
  readonly allowed = { read: new Set<string>(), write: new Set<string>() };
  private open = new AbortController();
  private unanswered = 0;

  constructor(
    private readonly asker: Asker,
    private readonly setup: SessionSetup,
    private readonly host: SessionHost,
    private readonly queue: RequestQueue,
    private readonly reducer: Reducer,
  ) {}

  /** Cancels what is open, and all that comes until `reopen`. */
  close(): void {
    this.open.abort();
  }

  reopen(): void {
    if (this.open.signal.aborted) this.open = new AbortController();
  }

  question(question: Question, withdrawn: AbortSignal): Promise<Answer> {
    return this.admit(withdrawn, (signal) => this.queue.question(this.asker, question, signal));
  }

  permission(call: ToolEvent, options: PermissionOption[], source: string, withdrawn: AbortSignal): Promise<Decision> {
    return this.admit(withdrawn, (signal) => this.settle(call, options, source, signal));
  }

  private async admit<Reply>(withdrawn: AbortSignal, ask: (signal: AbortSignal) => Promise<Reply>): Promise<Reply> {
    if (this.unanswered >= MAX_OPEN) throw new Error(`${MAX_OPEN} requests are waiting for an answer already.`);
    this.unanswered++;
    return ask(AbortSignal.any([withdrawn, this.open.signal])).finally(() => this.unanswered--);
  }

  private async settle(
    call: ToolEvent,
    options: PermissionOption[],
    source: string,
    signal: AbortSignal,
  ): Promise<Decision> {
    const { id } = call;
    const earlier = this.reducer.entryOf('tool', id, source);
    // A second request under one id may be for something else, which the first one's command must not vouch for.
    const { title, command } = call.fields;
    const isOther = earlier?.kind === 'tool' && earlier.command && !command && title && title !== earlier.title;
    this.reducer.reduce(isOther ? { ...call, fields: { ...call.fields, command: '' } } : call, source);
    this.reducer.reduce({ type: 'permission', id, state: 'waiting' }, source);
    let decision: Decision = null;
    let option: PermissionOption | undefined;
    try {
      const request = await this.describe(id, options, source);
      decision = signal.aborted ? null : await this.decide(request, signal);
      option = signal.aborted ? undefined : options.find((offered) => offered.id === decision?.optionId);
      if (option && allows(option)) this.remember(request);
      else if (!signal.aborted) this.rejected = true;
      return option ? decision : null;
    } finally {
      const state = option ? (allows(option) ? 'allowed' : 'rejected') : 'cancelled';
      const words = option && (decision?.by ? `${option.name} (${decision.by})` : option.name);
      this.reducer.reduce({ type: 'permission', id, state, decision: words }, source);
    }
  }

  private async describe(id: string, options: PermissionOption[], source: string): Promise<PermissionRequest> {
    const entry = this.reducer.entryOf('tool', id, source);
    if (entry?.kind !== 'tool') throw new Error(`The tool call ${id} is not in the thread.`);
    const subagent = this.reducer.entryOf('subagent', source);
    const diffs = diffsOf(entry).map((diff) => ({ ...diff, path: absolute(this.setup.cwd, diff.path) }));
    const named = [...entry.locations, ...diffs].map(({ path }) => resolveLinks(absolute(this.setup.cwd, path)));
    return {
      title: entry.title,
      tool: entry.tool,
      command: entry.command || undefined,
      paths: [...new Set(await Promise.all(named))],
      diffs,
      text: proseOf(entry),
      input: entry.input,
      subagent: subagent?.kind === 'subagent' ? subagent.title : undefined,
      options,
    };
  }

  private async decide(request: PermissionRequest, signal: AbortSignal): Promise<Decision> {
    const rule = await ruleFor(this.host, this.asker, request);
    const byRule = rule && automatic(request, rule.action, `rule: ${describeRule(rule)}`);
    if (rule?.action === 'reject') return byRule ?? null;
    const ask = async (shown: PermissionRequest): Promise<Decision> =>
      byRule ?? this.queue.permission(this.asker, shown, signal);
    const { permissions } = this.setup;
    if (!permissions) return ask(request);
    // A policy may be another extension's callback, which need not heed the signal.
    const { promise: aborted, resolve } = Promise.withResolvers<null>();
    signal.addEventListener('abort', () => resolve(null), { once: true });
    return Promise.race([permissions(request, ask, signal), aborted]);
  }

  private remember({ tool, paths }: PermissionRequest): void {
    for (const path of paths) {
      if (tool === 'edit') this.allowed.write.add(path);
      if (tool === 'edit' || tool === 'read') this.allowed.read.add(path);
    }
  }
}
