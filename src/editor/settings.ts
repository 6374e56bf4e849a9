import * as vscode from 'vscode';
import type { Timeouts } from '../agents/host.ts';

export function agentFor(purpose: 'chat' | 'review' | 'rescue'): string {
  const settings = vscode.workspace.getConfiguration('parley');
  return (
    (purpose !== 'chat' && settings.get<string>(`${purpose}.agent`)) || settings.get<string>('defaultAgent') || 'claude'
  );
}

export function timeouts(): Timeouts {
  const settings = vscode.workspace.getConfiguration('parley.timeouts');
  const ms = (name: string): number => {
    const seconds = settings.get<unknown>(name);
    const valid = typeof seconds === 'number' && seconds > 0 ? seconds : settings.inspect<number>(name)?.defaultValue;
    // A longer delay makes a timer fire at once.
    return Math.min((valid ?? Infinity) * 1000, 2 ** 31 - 1);
  };
  return { startMs: ms('start'), stopMs: ms('stop'), idleMs: ms('idle') };
}
