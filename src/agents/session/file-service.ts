import { randomUUID } from 'node:crypto';
import { basename, join, relative } from 'node:path';
import { merge } from 'node-diff3';
import { requireRoom } from '../../disk/room.ts';
import type { PermissionOption } from '../../model/requests.ts';
import type { Content } from '../../model/thread.ts';
import type { TextFiles } from '../host.ts';
import { absolute, isInside, resolveLinks } from '../paths.ts';
import type { ToolEvent } from '../peer.ts';
import type { Gate } from './gate.ts';

const OPTIONS: PermissionOption[] = [
  { id: 'allow', name: 'Allow', kind: 'allow_once' },
  { id: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** Reads and writes for an agent: freely inside the session's folders, elsewhere only with permission. */
export class FileService {
  /** What the agent last saw of each file in this turn, which is what its next write is based on. */
  readonly seen = new Map<string, string>();

  constructor(
    private readonly roots: [cwd: string, ...others: string[]],
    private readonly files: TextFiles,
    private readonly gate: Gate,
    private readonly record: (event: ToolEvent) => void,
  ) {}

  async read(path: string, signal: AbortSignal): Promise<string | undefined> {
    const file = await this.admit(path, 'read', signal);
    const text = await this.files.read(file);
    if (text !== undefined) this.seen.set(file, text);
    return text;
  }

  async write(path: string, text: string, signal: AbortSignal): Promise<void> {
    const file = await this.admit(path, 'write', signal, text);
    const base = this.seen.get(file);
    const onto = (current: string): string => {
      if (base === undefined || current === base) return text;
      const lines = (whole: string): string[] => whole.split(/\r?\n/);
      const { conflict, result } = merge(lines(current), lines(base), lines(text));
      if (conflict) throw new Error(`${path} changed in the same lines since it was read. Read it again.`);
      return result.join('\n');
    };
    // The file's own encoding and line ends may take more.
    await requireRoom(file, 2 * Buffer.byteLength(text));
    await this.files.write(file, text, onto);
    this.seen.set(file, text);
  }

  /** The path to use. Inside a root it is spelled as the editor knows it, so that unsaved text is found. */
  private async admit(path: string, access: 'read' | 'write', signal: AbortSignal, text = ''): Promise<string> {
    const real = await resolveLinks(absolute(this.roots[0], path));
    for (const root of this.roots) {
      const realRoot = await resolveLinks(root);
      if (isInside(realRoot, real)) return join(root, relative(realRoot, real));
    }
    const { allowed } = this.gate;
    if (!allowed[access].has(real)) await this.ask(real, access, text, signal);
    // Leave to write holds for one write.
    if (access === 'write') allowed.write.delete(real);
    return real;
  }

  private async ask(path: string, access: 'read' | 'write', newText: string, signal: AbortSignal): Promise<void> {
    const id = randomUUID();
    const reading = access === 'read';
    const content: Content[] = reading
      ? []
      : [{ type: 'diff', path, oldText: (await this.files.read(path)) ?? null, newText }];
    const title = `${reading ? 'Read' : 'Write'} ${basename(path)}, outside the workspace`;
    const fields: ToolEvent['fields'] = { title, tool: reading ? 'read' : 'edit', locations: [{ path }], content };
    const decision = await this.gate.permission({ type: 'tool', id, fields }, OPTIONS, '', signal);
    if (decision?.optionId !== 'allow')
      throw new Error(`${path} is outside the workspace, and access was not allowed.`);
    this.record({ type: 'tool', id, fields: { status: 'completed' } });
  }
}
