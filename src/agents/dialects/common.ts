// What several dialects need.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { replaceFile } from '../../disk/replace-file.ts';
import { FailureError } from '../../model/failure.ts';
import { digestOf } from '../config/repository.ts';
import { isInside } from '../paths.ts';
import type { Draft } from './dialect.ts';

/** Variables that send any program's requests through another machine. */
export const NETWORK = /^((HTTPS?|ALL|NO)_PROXY|NODE_(EXTRA_CA_CERTS|TLS_\w+)|SSL_CERT_\w+)$/i;

/** Variables that give Google's libraries another identity or project. */
export const GOOGLE_ACCOUNT =
  /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+)|GCLOUD_PROJECT|CLOUDSDK_\w+|GCE_METADATA_\w+)$/i;

export function billingRefusal(draft: Draft, file: string, setting: string): FailureError {
  return new FailureError({
    cause: 'refused',
    title: `${draft.name} was not started: ${file} sets ${setting}.`,
    advice:
      'That could change who is billed or where your code is sent. Remove it from the file; to use it, put it in a profile of your own in parley.agents.',
    remedies: ['retry', 'selectAgent'],
  });
}

/** Describes the first of `keys` that a profile sets. */
export function keyBilling(own: Record<string, string | null>, keys: string[]): string | undefined {
  const key = keys.find((name) => own[name]);
  if (!key) return undefined;
  const secret = /^\$\{secret:(.+)\}$/.exec(own[key] ?? '')?.[1];
  return `API key (${secret ?? key})`;
}

export function gatewayBilling(address: string | null | undefined): string | undefined {
  if (!address) return undefined;
  return `Gateway (${URL.parse(address)?.host || 'set in the profile'})`;
}

export function without(settings: Record<string, unknown>, harmless: string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !harmless.includes(key)));
}

/** Stores a file for an agent to read. Its name follows from its text, so launches never overwrite each other's. */
export async function storeFile(draft: Draft, name: string, text: string): Promise<string> {
  const folder = path.join(draft.storage, 'launch', digestOf(text).slice(0, 16));
  await mkdir(folder, { recursive: true });
  await replaceFile(path.join(folder, name), text);
  return path.join(folder, name);
}

/** The hidden folders that can be denied. Denying one that holds the copy would deny the copy too. */
export function outsideCopy(draft: Draft, hidden: string[]): string[] {
  return hidden.filter((folder) => !isInside(folder, draft.cwd));
}

export function readableOutside(draft: Draft, hidden: string[]): string {
  const all = outsideCopy(draft, hidden).length === hidden.length;
  return `files outside the copy, ${all ? 'though not in your workspace' : 'including your workspace, which holds the copy'}`;
}
