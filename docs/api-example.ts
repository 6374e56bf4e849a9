// Another extension's use of Parley: one agent writes, and a review checks it. Parley's tests run this file.
import * as vscode from 'vscode';
import type { ParleyApi, ReviewReport } from '../src/api.d.ts';

export async function writeAndCheck(task: string, print: (text: string) => void): Promise<ReviewReport> {
  const parley = await vscode.extensions.getExtension<ParleyApi>('parley.parley')?.activate();
  if (parley?.version !== 1) throw new Error('This needs version 1 of the API of Parley.');

  const written = await parley.run({
    prompt: task,
    permissions: ({ kind, paths }) => {
      const inWorkspace = paths.every((path) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)));
      const isDocs = paths.length > 0 && paths.every((path) => path.endsWith('.md'));
      return kind === 'edit' && inWorkspace && isDocs ? 'allow_once' : 'ask';
    },
    timeouts: { turnMs: 10 * 60 * 1000 },
    onUpdate(update) {
      if (update.type === 'text') print(update.text);
    },
  });

  const report = await parley.review({ focus: task });
  if (report.findings.length > 0) {
    const session = await parley.openSession({ resume: written.sessionId, permissions: 'reject_once' });
    try {
      for (const { title, body } of report.findings) {
        const answer = await session.prompt(`A reviewer says: ${title}. ${body} Do you agree?`);
        print(`\n${title}: ${answer.text}`);
      }
    } finally {
      await session.close();
    }
  }
  return report;
}
