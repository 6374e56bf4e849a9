// What a task prints.
import type * as api from '../../api.d.ts';
import { compact, money } from '../../model/format.ts';
import type { Listeners } from './updates.ts';

const PLAN_MARKS = { pending: ' ', in_progress: '>', completed: 'x' };

export class TaskOutput {
  private atLineStart = true;
  /** The last line that was printed about each tool call, and about the plan. */
  private readonly shown = new Map<string, string>();

  constructor(
    readonly format: 'text' | 'verbose' | 'json',
    private readonly write: (text: string) => void,
    /** Whether a request waits for the user, who would otherwise see a task that hangs. */
    private readonly asksUser = false,
  ) {}

  /** A reviewer's own words are left out: its report says the same, checked against the code. */
  listeners(withText: boolean): Listeners {
    if (this.format === 'json') return { onTraffic: ({ line }) => this.print(`${line}\n`) };
    return { onUpdate: (update) => (update.type === 'text' ? withText && this.print(update.text) : this.show(update)) };
  }

  /** Starts on a line of its own. JSON output has none of these. */
  line(text: string): void {
    if (this.format !== 'json') this.print(`${this.atLineStart ? '' : '\n'}${text.replace(/\n?$/, '\n')}`);
  }

  usage({ tokens, cost }: api.Usage): void {
    const parts = [tokens && `${compact(tokens.input)} tokens in, ${compact(tokens.output)} out`, cost && money(cost)];
    if (this.format === 'verbose' && (tokens ?? cost)) this.line(`[usage] ${parts.filter(Boolean).join(', ')}`);
  }

  /** In JSON, how it ended is one more notification, so that every line parses. */
  end(params: { exitCode: number; message?: string; result?: unknown }): void {
    if (this.format === 'json') this.print(`${JSON.stringify({ jsonrpc: '2.0', method: '_parley/exit', params })}\n`);
    else if (params.message) this.line(params.message);
    else if (!this.atLineStart) this.print('\n');
  }

  private show(update: api.Update): void {
    if (update.type === 'notice' && (update.severity !== 'info' || this.format === 'verbose'))
      this.line(`[${update.severity}] ${update.text}`);
    if (update.type === 'tool' && update.call.status === 'waiting') this.tool(update.call);
    if (this.format !== 'verbose') return;
    if (update.type === 'tool' && update.call.status !== 'pending') this.tool(update.call);
    if (update.type === 'permission') this.line(`[permission] ${update.call.title}: ${update.decision}`);
    if (update.type === 'plan') {
      const items = update.items.map(({ text, status }) => `  [${PLAN_MARKS[status]}] ${text}`);
      this.once('plan', ['[plan]', ...items, update.text].filter(Boolean).join('\n'));
    }
  }

  private tool({ id, kind, title, status, exitCode }: api.ToolCall): void {
    if (status === 'waiting' && !this.asksUser) return;
    const state = status === 'waiting' ? 'waiting for permission' : status;
    this.once(id, `[${kind}] ${title}: ${state}${exitCode ? ` (exit code ${exitCode})` : ''}`);
  }

  private once(key: string, text: string): void {
    if (this.shown.get(key) !== text) this.line(text);
    this.shown.set(key, text);
  }

  /** Control characters are spelled out, as JSON does, so that an agent cannot drive the terminal. */
  private print(text: string): void {
    const spell = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const plain = text.replaceAll('\r', '').replace(/[^\P{Cc}\n\t]/gu, spell);
    if (!plain) return;
    this.atLineStart = plain.endsWith('\n');
    this.write(plain);
  }
}
