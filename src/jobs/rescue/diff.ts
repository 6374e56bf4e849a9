import { isAgentConfig } from '../../agents/dialects/index.ts';
import { hasGeneratedName, hasSecretName, holdsPrivateKey, withoutCredentials } from '../../model/review/file-kinds.ts';
import { baseline } from '../../snapshots/baseline.ts';
import { capture } from '../../snapshots/capture.ts';
import { compare } from '../../snapshots/compare.ts';
import { filesWithPrivateKeys } from '../../snapshots/review-keys.ts';
import { openStore } from '../../snapshots/store.ts';

const BUDGET = 40_000;
const MAX_NAMED = 50;

/** The folder's uncommitted work, less secrets, generated files and what does not fit. Those are only named. */
export async function uncommittedDiff(
  storage: string,
  cwd: string,
  budget = BUDGET,
): Promise<{ text: string; files: number } | undefined> {
  const store = await openStore(storage, cwd);
  const snapshot = await capture(store);
  if (snapshot.head === null) return undefined;
  const before = await baseline(store, snapshot, snapshot.head);
  const changes = await compare(store, before, snapshot.tree, { patch: true, renames: true });
  if (changes.length === 0) return undefined;

  const keys = new Set(await filesWithPrivateKeys(store, snapshot.tree));
  const leftOut: string[] = [];
  let text = '';
  for (const { path, oldPath = path, patch = '' } of changes) {
    const fits = text.length + patch.length <= budget && !hasGeneratedName(path);
    const names = [path, oldPath];
    if (!fits || names.some(hasSecretName) || keys.has(path) || holdsPrivateKey(patch)) leftOut.push(path);
    else text += names.some(isAgentConfig) ? withoutCredentials(patch) : patch;
  }
  const more = leftOut.length > MAX_NAMED ? ` and ${leftOut.length - MAX_NAMED} more` : '';
  if (leftOut.length > 0) text += `\nAlso changed, but not shown: ${leftOut.slice(0, MAX_NAMED).join(', ')}${more}\n`;
  return { text, files: changes.length };
}
