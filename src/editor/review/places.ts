// Kept apart so that activation can use these without loading the rest.
import { join } from 'node:path';
import type * as vscode from 'vscode';

/** Of the read-only documents that show a file as it was reviewed. */
export const REVIEW_SCHEME = 'parley-review';

/** Of the findings' entries in Problems. */
export const PROBLEM_SOURCE = 'Parley review';

export function shelfFolder({ storageUri, globalStorageUri }: vscode.ExtensionContext): string {
  return join((storageUri ?? globalStorageUri).fsPath, 'reviews');
}
