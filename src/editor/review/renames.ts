// What the user renames while a review runs, when its findings are not yet there to follow.
import { join } from 'node:path';
import * as vscode from 'vscode';
import { movedTo } from '../../agents/paths.ts';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import type { Report } from '../../model/review/report.ts';

export class Renames implements Disposable {
  private readonly moves: vscode.FileRenameEvent['files'][number][] = [];
  private readonly listener = vscode.workspace.onDidRenameFiles(({ files }) => this.moves.push(...files));

  of({ findings }: Report, cwd: string): StoredReview['renames'] {
    const files = new Set(findings.flatMap(({ location }) => location?.file ?? []));
    return [...files].flatMap((file): StoredReview['renames'] => {
      let now = join(cwd, file);
      for (const { oldUri, newUri } of this.moves) now = movedTo(now, oldUri.fsPath, newUri.fsPath) ?? now;
      return now === join(cwd, file) ? [] : [[file, now]];
    });
  }

  [Symbol.dispose](): void {
    this.listener.dispose();
  }
}
