// A session that a script drives, from its checked options to its close.
import { foldersBeside } from '../../agents/paths.ts';
import type { AgentSummary } from '../../agents/launch.ts';
import type { Session } from '../../agents/session/session.ts';
import type { TurnResult } from '../../agents/session/setup.ts';
import type * as api from '../../api.d.ts';
import { type Failure, FailureError, messageOf } from '../../model/failure.ts';
import { wrongOptions } from '../../model/options.ts';
import { emptyThread } from '../../model/thread.ts';
import { withinCopy } from '../rescue/policy.ts';
import { subagentsEnded } from '../subagents.ts';
import type { AutomationHost } from './host.ts';
import { policyOf } from './policy.ts';
import { agentNamed, checkNames, serversOf } from './resolve.ts';
import { type ScratchCopy, scratchCopy } from './scratch-copy.ts';
import { tell, usageOf, watch } from './updates.ts';

export class ScriptSession {
  private version?: string;
  private closing?: Promise<void>;
  private turn?: Promise<api.RunResult>;
  private cancelled = new AbortController();
  private readonly onAbort = (): void => void this.close();

  /** Refuses options that name nothing, and makes the copy. No agent starts. */
  static async prepare(host: AutomationHost, options: api.SessionOptions): Promise<ScriptSession> {
    const { model, effort, skill, resume, permissions = 'ask', timeouts = {} } = options;
    if (resume && options.copy) throw wrongOptions('resume: A session cannot go on in a new copy');
    if (resume && skill) throw wrongOptions('skill: It goes with the first prompt of a session, so not with "resume"');
    const profile = agentNamed(host, options.agent);
    const folder = await checkNames(host, options);
    const secrets: string[] = [];
    const mcpServers = await serversOf(host, options.mcpServers ?? {}, folder, secrets);
    const copy = options.copy ? await copyOf(host, profile.id, folder) : undefined;

    const { meta } = emptyThread(profile.id, copy?.dir ?? folder);
    const { startMs, stopMs } = timeouts;
    const policy = policyOf(permissions, {
      alwaysIsSafe: () => !copy && !session.thread.meta.options.some(({ category }) => category === 'mode'),
      onError: (error) => session.notice('error', 'The permissions callback failed', messageOf(error)),
    });
    const session: Session = host.sessions.open({
      purpose: 'api',
      agent: profile.id,
      cwd: meta.cwd,
      origin: copy && folder,
      folders: copy ? undefined : foldersBeside(folder, host.launcher.folders()),
      model,
      effort,
      mcpServers,
      skills: skill ? [skill] : undefined,
      thread: { meta: { ...meta, sessionId: resume ?? null }, entries: [] },
      timeouts: { ...(startMs && { startMs }), ...(stopMs && { stopMs }) },
      // An agent that ignores a cancel is killed, which must not take the user's chats with it.
      ownProcess: true,
      permissions: copy && permissions !== 'ask' ? withinCopy(copy.dir, copy.original, policy) : policy,
    });
    session.on('state', () => {
      const masked = session.launch?.secrets;
      masked?.push(...secrets.filter((secret) => !masked.includes(secret)));
    });
    return new ScriptSession(host, options, session, profile, copy);
  }

  private constructor(
    private readonly host: AutomationHost,
    private readonly options: api.SessionOptions,
    readonly session: Session,
    private readonly profile: AgentSummary,
    private readonly copy?: ScratchCopy,
  ) {
    watch(session, options, host.sessions.host.log);
    options.signal?.addEventListener('abort', this.onAbort);
    if (options.signal?.aborted) this.onAbort();
  }

  get agent(): api.AgentInfo {
    const { id, name, billing } = this.profile;
    const model = this.session.thread.meta.options.find(({ category }) => category === 'model')?.value;
    return { id, name, billing, version: this.version, model: typeof model === 'string' ? model : undefined };
  }

  /** Closes the session if it fails. */
  async start(): Promise<void> {
    const { session, options } = this;
    try {
      if (!this.closing) this.announce({ type: 'starting' });
      this.version = (await session.start()).handshake.agentInfo?.version;
      if (options.resume && session.thread.meta.sessionId !== options.resume) {
        const title = `${session.agentName} cannot resume sessions.`;
        throw new FailureError({ cause: 'session-lost', title, remedies: [] });
      }
    } catch (error) {
      await this.close();
      throw error;
    }
    this.announce({ type: 'ready', agent: this.agent });
  }

  /** From start to close. */
  async run(prompt: string): Promise<api.RunResult> {
    try {
      await this.start();
      return await this.prompt(prompt);
    } catch (error) {
      if (!this.options.signal?.aborted) throw error;
      return { text: '', stopReason: 'cancelled', usage: {}, agent: this.agent };
    } finally {
      await this.close();
    }
  }

  /** A failure carries the `result` so far. */
  async prompt(text: string): Promise<api.RunResult> {
    if (this.closing) throw new FailureError({ cause: 'refused', title: 'The session is closed.', remedies: [] });
    if (this.turn) throw new Error('The agent is still answering an earlier prompt.');
    this.cancelled = new AbortController();
    // A listener may cancel as soon as it hears of the turn, so that must be on record first.
    const turn = Promise.resolve(text).then((prompt) => this.takeTurn(prompt));
    return (this.turn = turn.finally(() => (this.turn = undefined)));
  }

  async cancel(): Promise<void> {
    // A second Stop would kill the agent.
    if (this.turn && !this.cancelled.signal.aborted) {
      this.cancelled.abort();
      await this.session.stop();
    }
    await this.turn?.catch(() => {});
  }

  close(): Promise<void> {
    return (this.closing ??= (async () => {
      this.options.signal?.removeEventListener('abort', this.onAbort);
      if (this.turn) await this.cancel();
      await this.session.close();
      await this.copy?.remove().catch((error: unknown) => this.host.sessions.host.log.warn(messageOf(error)));
      this.announce({ type: 'closed' });
    })());
  }

  private async takeTurn(prompt: string): Promise<api.RunResult> {
    const { session } = this;
    const { turnMs } = this.options.timeouts ?? {};
    let late: Failure | undefined;
    const giveUp = (): void => {
      late = { cause: 'timeout', title: `${session.agentName} did not finish within ${turnMs} ms.`, remedies: [] };
      void this.cancel();
    };
    const timer = turnMs === undefined ? undefined : setTimeout(giveUp, turnMs);
    const ending = this.wholeTurn(prompt).finally(() => clearTimeout(timer));
    this.announce({ type: 'turnStarted' });
    const turn = await ending;

    const failure = turn.failure ?? (turn.stop === 'cancelled' ? late : undefined);
    const result: api.RunResult = {
      text: turn.text,
      stopReason: failure ? 'failed' : turn.stop,
      usage: usageOf(turn),
      sessionId: session.thread.meta.sessionId ?? undefined,
      agent: this.agent,
      ...(this.copy && { changes: await this.copy.changes() }),
    };
    this.announce({ type: 'turnEnded', result });
    if (failure) throw Object.assign(new FailureError(failure), { result });
    return result;
  }

  /** Closing the session would cut off the subagents that are still at work, so the turn includes them. */
  private async wholeTurn(prompt: string): Promise<TurnResult> {
    const { session } = this;
    const { signal } = this.cancelled;
    const ending = session.prompt(prompt);
    if (signal.aborted) void session.stop();
    const turn = await ending;
    if (turn.stop !== 'end_turn') return turn;
    return subagentsEnded(session, signal).then(
      (failure) => ({ ...turn, failure }),
      () => ({ ...turn, stop: 'cancelled' }),
    );
  }

  private announce(event: api.LifecycleEvent): void {
    tell(this.host.sessions.host.log, this.options.onLifecycle, event);
  }
}

async function copyOf(host: AutomationHost, agent: string, folder: string): Promise<ScratchCopy> {
  // An agent that may not start, as in an untrusted workspace, is refused before anything is copied.
  await host.sessions.host.launcher.prepare(agent, { cwd: folder });
  const unsaved = await host.save(folder);
  if (unsaved.length > 0) throw new Error(`Save ${unsaved.join(', ')} first: the copy would not have your edits.`);
  return scratchCopy(host.storage, folder);
}
