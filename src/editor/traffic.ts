import * as vscode from 'vscode';
import type { Traffic } from '../agents/host.ts';
import { LIMITS } from '../model/limits.ts';
import { mask } from '../model/mask.ts';
import { command } from './commands.ts';
import type { Parley } from './parley.ts';

/** Keeps the latest traffic in memory. Nothing is masked, or written to the editor's logs, until the user asks to see it. */
export function registerTraffic(parley: Parley): void {
  let channel: vscode.OutputChannel | undefined;
  // Two generations, so that forgetting the oldest lines costs nothing.
  let [older, recent]: [Traffic[], Traffic[]] = [[], []];
  let size = 0;

  parley.sessions.on('traffic', (traffic) => {
    if (channel) return channel.appendLine(format(traffic));
    recent.push(traffic);
    size += traffic.line.length;
    if (size > LIMITS.traffic / 2) [older, recent, size] = [recent, [], 0];
  });

  command(parley, 'parley.showLog', () => parley.log.show());
  command(parley, 'parley.showProtocolTraffic', () => {
    if (!channel) {
      parley.context.subscriptions.push((channel = vscode.window.createOutputChannel('Parley Protocol Traffic')));
      channel.appendLine('What Parley sends to agents (→) and receives from them (←), with secrets masked.');
      channel.append([...older, ...recent].map((traffic) => `${format(traffic)}\n`).join(''));
      [older, recent] = [[], []];
    }
    channel.show();
  });
}

function format({ agent, direction, line, secrets }: Traffic): string {
  return `${direction === 'sent' ? '→' : '←'} ${agent} ${mask(line, secrets)}`;
}
