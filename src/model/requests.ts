// What an agent can ask of the user.
import type { Diff, ToolKind } from './thread.ts';

export type OptionKind = 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always';

export interface PermissionOption {
  id: string;
  name: string;
  kind: OptionKind;
}

/** A request, completed with all that the agent said earlier about the same tool call. */
export interface PermissionRequest {
  title: string;
  tool: ToolKind;
  command?: string;
  /** Every file that the call names: absolute, with links resolved. */
  paths: string[];
  diffs: Diff[];
  /** The call's prose, such as a plan to approve. */
  text: string;
  input?: string;
  /** The title of the subagent that asks. */
  subagent?: string;
  options: PermissionOption[];
}

/** `by` names what answered when the user did not. Null cancels the request. */
export type Decision = { optionId: string; by?: string } | null;

export function allows(option: PermissionOption): boolean {
  return option.kind.startsWith('allow');
}

/**
 * An answer that no person chose. It holds for this one request, because an agent's "always" can switch its mode.
 * Undefined where the agent offers no such option, and for allowing a change of mode.
 */
export function automatic(request: PermissionRequest, verdict: 'allow' | 'reject', by: string): Decision | undefined {
  if (verdict === 'allow' && request.tool === 'switch_mode') return undefined;
  const option = request.options.find(({ kind }) => kind === `${verdict}_once`);
  return option && { optionId: option.id, by };
}

export type FieldValue = string | number | boolean | string[];

export interface Field {
  id: string;
  title: string;
  description?: string;
  required: boolean;
  type: 'text' | 'number' | 'integer' | 'boolean' | 'choice' | 'choices';
  choices: { value: string; name: string; description?: string }[];
  initial?: FieldValue;
  /** Bounds on a number's value, a text's length, or how many are chosen. */
  min?: number;
  max?: number;
  format?: string;
}

/** A form to fill in, or with `url` a page to visit. */
export interface Question {
  message: string;
  fields: Field[];
  url?: string;
}

/** Null cancels the question. */
export type Answer = { action: 'accept'; content?: Record<string, FieldValue> } | { action: 'decline' } | null;
