// Runs reviews as the editor does, with no editor.
import { carryOut, prepareReview } from '../../../src/jobs/review/run.ts';
import { tempFolder } from '../../support/folders.js';

export const storage = tempFolder();

export const decode = async (bytes) => (bytes.includes(0) ? undefined : new TextDecoder().decode(bytes));

export const CART = 'export function total(items) {\n  let sum = 0;\n  return sum;\n}\n';
export const BUGGY_CART = CART.replace('let sum = 0', 'let sum = items[items.length]');

export const runReview = async (request, host) => carryOut(await prepareReview(request, host), host);

export function review(sessions, cwd, request, host) {
  return runReview({ cwd, target: { kind: 'working-tree' }, ...request }, { sessions, storage, decode, ...host });
}
