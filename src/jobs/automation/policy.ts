// Turns the `permissions` option into a session's policy.
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import type * as api from '../../api.d.ts';
import { automatic, type Decision, type PermissionRequest } from '../../model/requests.ts';
import { ANSWERS } from './options.ts';

export interface Bounds {
  /** True only for an agent that has no modes. In any other, "always" may mean a switch to one that never asks. */
  alwaysIsSafe?(): boolean;
  onError?(error: unknown): void;
}

export function policyOf(permissions: api.Permissions, bounds: Bounds = {}): PermissionPolicy {
  return async (request, ask, signal) => {
    if (typeof permissions === 'string')
      return permissions === 'ask' ? ask(request) : answerWith(permissions, request, bounds);
    let answer: api.PermissionAnswer = 'reject_once';
    try {
      const given = await permissions(published(request), signal);
      if (!ANSWERS.includes(given)) throw new Error(`It answered ${JSON.stringify(given)}, not ${ANSWERS.join(', ')}.`);
      answer = given;
    } catch (error) {
      bounds.onError?.(error);
    }
    return answer === 'ask' ? ask(request) : answerWith(answer, request, bounds);
  };
}

function answerWith(answer: api.PermissionAnswer, request: PermissionRequest, bounds: Bounds): Decision {
  const { tool, options } = request;
  const by = 'script';
  const reject = (why: string): Decision => automatic(request, 'reject', why) ?? null;
  const allowing = answer.startsWith('allow');
  if (tool === 'switch_mode') return reject(allowing ? 'a script cannot switch the mode' : by);

  const lasts = answer === 'reject_always' || (answer === 'allow_always' && bounds.alwaysIsSafe?.());
  const always = lasts && options.find(({ kind }) => kind === answer);
  if (always) return { optionId: always.id, by };
  return (allowing && automatic(request, 'allow', by)) || reject(by);
}

function published({ title, tool, command, paths, diffs, input }: PermissionRequest): api.PermissionRequest {
  const copies = diffs.map(({ path, oldText, newText }) => ({ path, oldText, newText }));
  return { title, kind: tool, command, paths: [...paths], diffs: copies, input };
}
