import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { RequestError, type CreateTerminalRequest, type TerminalOutputResponse } from '@agentclientprotocol/sdk';
import type { ToolFields } from '../../model/events.ts';
import { LIMITS } from '../../model/limits.ts';
import { startChild, type Child, type Exit } from '../processes/child.ts';

const MAX_OPEN = 100;

type Show = (update: { output?: string; fields: ToolFields }) => void;

/** One command that Parley runs for an agent. */
class Terminal {
  readonly child: Child;
  readonly done: Promise<Exit>;
  private chunks: Buffer[] = [];
  private size = 0;
  private truncated = false;
  private exit?: Exit;
  private show?: Show;
  private readonly limit: number;

  constructor(
    { command, args = [], env = [], ...request }: CreateTerminalRequest,
    cwd: string,
    base: Record<string, string>,
  ) {
    this.limit = Math.min(request.outputByteLimit ?? Infinity, LIMITS.terminalOutput);
    this.child = startChild(command, args, {
      cwd: request.cwd ?? cwd,
      env: { ...base, PAGER: '', GIT_PAGER: 'cat', ...Object.fromEntries(env.map(({ name, value }) => [name, value])) },
      // Agents send either a program with its arguments, or one line for a shell.
      shell: args.length === 0 && !(/[\\/]/.test(command) && existsSync(path.resolve(request.cwd ?? cwd, command))),
    });
    this.child.stdin.end();
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => this.add(text));
    }
    this.done = this.child.exited.then((exit) => {
      if (exit.error) this.add(`${exit.error}\n`);
      this.exit = exit.error ? { ...exit, code: exit.code ?? 127 } : exit;
      this.show?.({ fields: { exitCode: this.exit.code ?? undefined } });
      return this.exit;
    });
  }

  /** Shows the output in a tool call: what there is so far, and the rest as it comes. */
  showIn(show: Show): void {
    if (this.show) return;
    this.show = show;
    show({ fields: { text: this.output().output, exitCode: this.exit?.code ?? undefined } });
  }

  output(): TerminalOutputResponse {
    this.trim();
    const exitStatus = this.exit && { exitCode: this.exit.code, signal: this.exit.signal };
    return { output: Buffer.concat(this.chunks).toString(), truncated: this.truncated, exitStatus };
  }

  private add(text: string): void {
    const bytes = Buffer.from(text);
    this.chunks.push(bytes);
    this.size += bytes.length;
    if (this.size > 2 * this.limit) this.trim();
    this.show?.({ output: text, fields: {} });
  }

  /** Keeps the end, cut between two characters. */
  private trim(): void {
    if (this.size <= this.limit) return;
    const all = Buffer.concat(this.chunks);
    let start = all.length - this.limit;
    while (((all[start] ?? 0) & 0xc0) === 0x80) start++;
    this.chunks = [all.subarray(start)];
    this.size = all.length - start;
    this.truncated = true;
  }
}

/** The terminals of one session. */
export class Terminals {
  private readonly open = new Map<string, Terminal>();

  constructor(
    private readonly cwd: string,
    private readonly env: Record<string, string>,
  ) {}

  create(request: CreateTerminalRequest): string {
    if (this.open.size >= MAX_OPEN)
      throw RequestError.invalidRequest(undefined, `${MAX_OPEN} terminals are open; release one first`);
    const id = randomUUID();
    this.open.set(id, new Terminal(request, this.cwd, this.env));
    return id;
  }

  /** Agents also name terminals of their own, which Parley never made. */
  find(id: string): Terminal | undefined {
    return this.open.get(id);
  }

  get(id: string): Terminal {
    const terminal = this.find(id);
    if (!terminal) throw RequestError.resourceNotFound(id);
    return terminal;
  }

  async release(id: string): Promise<void> {
    const terminal = this.get(id);
    this.open.delete(id);
    await terminal.child.end();
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.release(id)));
  }
}
