import { EventEmitter } from 'node:events';
import type { Errand } from '../agents/profiles/visit.ts';
import { messageOf } from '../model/failure.ts';
import type { Patch } from '../model/patch.ts';
import type { AgentSession } from './agent-sessions.ts';
import { appendToChatFile } from './chat-file.ts';
import type { ChatSummary } from './chat-store.ts';
import type { OpenChats } from './open-chats.ts';
import type { OwnSessions } from './own-sessions.ts';
import { ChatSearch, type Match } from './search.ts';

/** A stored chat, or a session that only its agent has. */
export type Past = ChatSummary | (AgentSession & { id?: undefined });

/** Every earlier conversation. Emits `changed` as more of them become known. */
export class History extends EventEmitter<{ changed: [] }> {
  /** Why an agent's own sessions are missing, by its id. */
  readonly problems = new Map<string, string>();

  private readonly search: ChatSearch;
  private folders: string[] = [];
  private stored: ChatSummary[] = [];
  private opened = new Set<string>();
  private readonly listed = new Map<string, AgentSession[]>();
  private readonly cannotList = new Set<string>();
  private merged?: Past[];

  constructor(
    private readonly open: OpenChats,
    private readonly own: OwnSessions,
    private readonly errand: Errand,
  ) {
    super();
    this.search = new ChatSearch(open.store);
  }

  /** Those of this workspace first, and then the newest. */
  get all(): Past[] {
    return (this.merged ??= this.merge());
  }

  isHere({ cwd }: Past): boolean {
    return this.folders.includes(cwd);
  }

  find(query: string, limit: number): Match<Past>[] {
    return this.search.find(this.all, query, limit);
  }

  /** Reads the list of stored chats, and none of the chats. */
  async load(folders: string[]): Promise<void> {
    await this.open.flush();
    [this.stored, this.opened] = await Promise.all([this.open.store.list(), this.own.all()]);
    this.folders = folders;
    this.changed();
  }

  readTexts(signal?: AbortSignal): Promise<void> {
    const inOrder = this.all.filter((past) => past.id !== undefined);
    return this.search.update(inOrder, signal, () => this.emit('changed'));
  }

  /** Asks the agents that the user has chatted with, or that are running anyway. It never rejects. */
  async askAgents(closed: AbortSignal, patienceMs: number): Promise<void> {
    const { launcher, sessions } = this.errand;
    const running = sessions.all().filter(({ setup, conversation }) => setup.purpose === 'chat' && conversation);
    const usable = new Set(launcher.agents().flatMap(({ id, problem }) => (problem ? [] : id)));
    const used = new Set([...this.stored, ...running].map(({ agent }) => agent));
    const agents = [...used].filter((agent) => usable.has(agent) && !this.cannotList.has(agent));
    this.problems.clear();
    if (agents.length === 0 || this.folders.length === 0 || !launcher.host.trusted()) return;
    const { listSessions } = await import('./agent-sessions.ts');
    const signal = AbortSignal.any([closed, AbortSignal.timeout(patienceMs)]);

    const ask = async (agent: string): Promise<void> => {
      const earlier = this.listed.get(agent) ?? [];
      const found: AgentSession[] = [];
      const lists = await listSessions(this.errand, agent, this.folders, signal, (page) => {
        found.push(...page);
        this.listed.set(agent, [...found, ...earlier]);
        this.changed();
      });
      this.listed.set(agent, found);
      if (!lists) this.cannotList.add(agent);
    };
    await Promise.all(
      agents.map(async (agent) => {
        await ask(agent).catch((error: unknown) => closed.aborted || this.problems.set(agent, messageOf(error)));
        this.changed();
      }),
    );
  }

  /** An open chat's agent is told by whoever watches its title; a closed one's, when it is next opened. */
  async rename(id: string, title: string): Promise<void> {
    const fields = { title, renamed: true };
    const chat = this.open.findStored(id);
    if (chat) {
      chat.session.reducer.setMeta(fields);
      return this.open.flush();
    }
    const { store } = this.open;
    await this.open.closed(id);
    const stored = await store.read(id);
    const patches: Patch[] = [{ op: 'meta', fields }];
    if (!stored || !(await appendToChatFile(store.fileOf(id), stored.size, patches))) {
      throw new Error('The chat was not renamed, because another window has just changed it.');
    }
    const { updated } = this.stored.find((summary) => summary.id === id) ?? {};
    await store.summarize(id, { meta: { ...stored.thread.meta, ...fields }, entries: [] }, updated);
  }

  /** Close the chat first. Whatever its agent keeps of it stays out of History too. */
  async remove({ id, sessionId }: Past): Promise<void> {
    if (sessionId) this.own.add(sessionId);
    if (!id) return;
    await this.open.closed(id);
    await this.open.store.delete(id);
  }

  private changed(): void {
    this.merged = undefined;
    this.emit('changed');
  }

  private merge(): Past[] {
    const all: Past[] = [...this.stored, ...this.onlyAgentsHave()];
    return all.sort((a, b) => Number(this.isHere(b)) - Number(this.isHere(a)) || b.updated - a.updated);
  }

  private onlyAgentsHave(): AgentSession[] {
    if (this.listed.size === 0) return [];
    const known = new Set([
      ...this.opened,
      ...this.stored.map(({ sessionId }) => sessionId),
      ...this.errand.sessions.all().map(({ conversation }) => conversation?.id),
    ]);
    // Two profiles of one agent list the same sessions. They go to the one that was used last.
    const agents = new Set([...this.stored.map(({ agent }) => agent), ...this.listed.keys()]);
    return [...agents]
      .flatMap((agent) => prompted(this.listed.get(agent) ?? []))
      .filter(({ sessionId }) => !known.has(sessionId) && known.add(sessionId));
  }
}

/** An agent that gives titles gives one with the first prompt. A session without is a blank chat's, in some window. */
function prompted(sessions: AgentSession[]): AgentSession[] {
  const titled = sessions.filter(({ title }) => title);
  return titled.length > 0 ? titled : sessions;
}
