import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { profileIdOf, type Offer } from '../../agents/install/catalog.ts';
import { install } from '../../agents/install/install.ts';
import { agentOf, type InstallRecord } from '../../agents/install/records.ts';
import { platformKey } from '../../agents/install/registry.ts';
import { versionSchema, type Release } from '../../agents/install/release.ts';
import { rollBack, uninstall } from '../../agents/install/store.ts';
import { resolveProfiles } from '../../agents/profiles/profile.ts';
import { describeFailure, FailureError, failureOf } from '../../model/failure.ts';
import { makeDefault, saveSetting, tell } from '../agents/steps.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inLabel, inNotification, shorten } from '../plain-text.ts';
import { freshListings, offersOf, pickOffer } from './agent-list.ts';
import { watched } from './work.ts';

/** By id and version, so that a second click on Install joins the first. */
const running = new Map<string, Promise<boolean | undefined>>();

/** `agent` is a profile's id or a registry id. Resolves to true if the agent is installed afterwards. */
export async function installAgent(parley: Parley, agent?: string): Promise<boolean> {
  const offer = agent === undefined ? await pickOffer(parley) : await offerFor(parley, registryIdOf(parley, agent));
  if (!offer) return false;
  const { installed, release, name } = offer;
  if (installed) {
    const intact = existsSync(agentOf(parley.launcher.host.storage, installed.current).command);
    return intact || !agent ? manage(parley, offer, installed) : installRelease(parley, installed.current.release);
  }
  if (!release) throw new Error(`${name} has no build for this machine (${platformKey()}).`);
  const waiting = parley.chats.current?.startFailure?.cause === 'missing';
  if (!(await installRelease(parley, release))) return false;
  if (!agent) void reporting(parley.log, () => offerChat(parley, release, waiting));
  return true;
}

function registryIdOf({ launcher: { host } }: Parley, agent: string): string {
  const installed = host.installed();
  const profile = resolveProfiles(host.settings().agents, installed).get(agent);
  if (!profile || profile instanceof FailureError) return agent;
  const { product } = profile.dialect;
  const own = installed.find(({ command }) => command === profile.command);
  if (own) return own.id;
  if (profile.command === product?.bin) return product.registryId;
  throw new Error(
    `${profile.name} runs a program of your own, "${profile.command}". Install or update that, or change parley.agents.${agent}.`,
  );
}

async function offerFor(parley: Parley, id: string): Promise<Offer | undefined> {
  const builtIn = offersOf(parley, []).find((offer) => offer.id === id && !offer.installed);
  if (builtIn) return builtIn;
  const fresh = await watched(parley, 'Reading the agent registry', ({ signal }) => freshListings(parley, signal));
  if (!fresh) return undefined;
  const offer = offersOf(parley, fresh.listings).find((other) => other.id === id);
  if (offer) return offer;
  throw new Error(fresh.problem ?? `The registry has no agent "${id}".`);
}

async function manage(
  parley: Parley,
  { id, name, update }: Offer,
  { current, previous }: InstallRecord,
): Promise<boolean> {
  const { launcher } = parley;
  const { release } = current;
  async function switchTo(next?: Release): Promise<boolean> {
    if (!next || !(await installRelease(parley, next))) return false;
    tell(`${name} ${next.version} is installed.`);
    return true;
  }
  async function goBack(): Promise<boolean> {
    const { version } = await rollBack(launcher.host.storage, id);
    tell(`${name} is back at ${version}.`);
    launcher.refresh();
    return true;
  }
  const rows = [
    update && { label: `$(arrow-circle-up) Update to ${update.version}`, run: () => switchTo(update) },
    previous && { label: `$(discard) Roll Back to ${previous.release.version}`, run: goBack },
    release.source.kind !== 'binary' && {
      label: '$(versions) Install Another Version…',
      run: async () => switchTo(await askVersion(release)),
    },
    { label: '$(refresh) Reinstall', run: () => switchTo(release) },
    { label: '$(trash) Uninstall', run: () => remove(parley, release) },
  ].filter((row) => !!row);
  const placeHolder = update ? 'An update is available' : 'No newer version is known';
  const row = await vscode.window.showQuickPick(rows, { title: inLabel(`${name} ${release.version}`), placeHolder });
  return (await row?.run()) ?? false;
}

async function remove({ launcher }: Parley, { id, name }: Release): Promise<false> {
  const detail = 'Its chats, sign-in and settings are kept. A turn that it is running may fail.';
  if (
    await vscode.window.showWarningMessage(inNotification(`Uninstall ${name}?`), { modal: true, detail }, 'Uninstall')
  ) {
    await uninstall(launcher.host.storage, id);
    launcher.refresh();
    tell(`${name} is uninstalled.`);
  }
  return false;
}

async function installRelease(parley: Parley, release: Release): Promise<boolean> {
  const key = `${release.id} ${release.version}`;
  const joined = running.get(key);
  if (joined) return (await joined.catch(() => false)) ?? false;
  const task = watched(parley, `Installing ${release.name} ${release.version}`, (work) =>
    install(release, work).then(() => true),
  );
  running.set(key, task);
  try {
    if (!(await task)) return false;
    parley.launcher.refresh();
    return true;
  } catch (error) {
    void reporting(parley.log, () => offerRetry(parley, release, error));
    return false;
  } finally {
    running.delete(key);
  }
}

async function offerRetry(parley: Parley, release: Release, error: unknown): Promise<void> {
  const failure = failureOf(error);
  parley.log.error(describeFailure(failure));
  // A listed version can be unpublished, or held back by the user's own npm policy.
  const other = release.source.kind !== 'binary' && failure.detail ? ['Another Version…'] : [];
  const message = inNotification(shorten(describeFailure(failure), 500));
  const answer = await vscode.window.showErrorMessage(message, 'Retry', ...other, 'Show Log');
  if (answer === 'Show Log') return parley.log.show();
  const next = answer && (answer === 'Retry' ? release : await askVersion(release));
  if (next && (await installRelease(parley, next))) tell(`${next.name} ${next.version} is installed.`);
}

async function askVersion(release: Release): Promise<Release | undefined> {
  const version = await vscode.window.showInputBox({
    title: inLabel(`Install Another Version of ${release.name}`),
    value: release.version,
    ignoreFocusOut: true,
    validateInput: (text) =>
      versionSchema.safeParse(text.trim()).success ? undefined : 'Type one exact version, such as 1.2.3.',
  });
  return version ? { ...release, version: version.trim() } : undefined;
}

/** An empty chat that waits for some other agent to be installed is better off with this one. */
async function offerChat(parley: Parley, { id, name, version }: Release, waiting: boolean): Promise<void> {
  const { chats } = parley;
  const agent = profileIdOf(id);
  const message = `${name} ${version} is installed.`;
  const unchosen = vscode.workspace.getConfiguration('parley').inspect('defaultAgent')?.globalValue === undefined;
  if (waiting && chats.current?.isEmpty) {
    await makeDefault(parley, agent);
    tell(`${message} New chats use it.`);
  } else if (await vscode.window.showInformationMessage(inNotification(message), 'Start a Chat')) {
    if (unchosen) await saveSetting('defaultAgent', agent);
    await chats.revealNew(chats.create({ agent }));
  }
}
