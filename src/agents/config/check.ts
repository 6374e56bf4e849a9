import en from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { FailureError, type Remedy } from '../../model/failure.ts';

export function configFailure(title: string, advice?: string, remedies: Remedy[] = ['retry']): FailureError {
  return new FailureError({ cause: 'config', title, advice, remedies });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** What lies at a dotted path in parsed config. */
export function valueAt(value: unknown, dotted: string): unknown {
  return dotted.split('.').reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
}

/** The keys of whatever lies at a dotted path. */
export function keysAt(value: unknown, dotted: string): string[] {
  const found = valueAt(value, dotted);
  return isRecord(found) ? Object.keys(found) : [];
}

/** The value, if it fits the schema. Otherwise fails with the path, from `where`, of the first wrong field. */
export function checked<Value>(schema: z.core.$ZodType<Value>, value: unknown, where: string): Value {
  const result = z.safeParse(schema, value, { error: en().localeError });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = [where, ...(issue?.path ?? []).map(String)].join('.');
  throw configFailure(`${field}: ${issue?.message.replace(/^Invalid input: /, '')}.`, undefined, ['openSettings']);
}
