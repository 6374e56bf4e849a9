// The list behind Install Agent. It opens at once on what is known, and the registry's answer fills it in.
import * as vscode from 'vscode';
import { catalog, type Offer } from '../../agents/install/catalog.ts';
import { installRecords } from '../../agents/install/records.ts';
import { cachedRegistry, fetchRegistry, type Listing } from '../../agents/install/registry.ts';
import { describeSource } from '../../agents/install/release.ts';
import { messageOf } from '../../model/failure.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';

type Row = vscode.QuickPickItem & { offer?: Offer };

interface Listings {
  listings: Listing[];
  /** Why they come from the cache, or are none. */
  problem?: string;
}

function registryUrl(): string {
  return String(vscode.workspace.getConfiguration('parley').get<string>('registry.url') ?? '').trim();
}

async function cachedListings({ launcher }: Parley): Promise<Listing[]> {
  return (await cachedRegistry(launcher.host.storage, registryUrl()))?.listings ?? [];
}

export async function freshListings(parley: Parley, signal: AbortSignal): Promise<Listings> {
  const { launcher, log } = parley;
  if (!registryUrl()) return { listings: [] };
  try {
    const { listings, problems } = await fetchRegistry(launcher.host.storage, registryUrl(), signal);
    for (const problem of problems) log.warn(`Left out of the registry: ${problem}`);
    return { listings };
  } catch (error) {
    if (!signal.aborted) log.warn(`The registry cannot be read. ${messageOf(error)}`);
    return { listings: await cachedListings(parley), problem: messageOf(error) };
  }
}

export function offersOf({ launcher }: Parley, listings: Listing[]): Offer[] {
  return catalog(listings, installRecords(launcher.host.storage));
}

export async function pickOffer(parley: Parley): Promise<Offer | undefined> {
  const cached = await cachedListings(parley);
  const picker = vscode.window.createQuickPick<Row>();
  const closed = new AbortController();
  picker.title = 'Install Agent';
  picker.placeholder = 'Choose an agent to install, or an installed one to update, roll back or uninstall';
  picker.matchOnDetail = picker.ignoreFocusOut = picker.busy = true;
  picker.items = rowsOf(parley, { listings: cached });

  void freshListings(parley, closed.signal).then((fresh) => {
    if (closed.signal.aborted) return;
    // The row under the cursor must stay there, or Enter would install another agent.
    const active = picker.activeItems[0]?.offer?.id;
    picker.items = rowsOf(parley, fresh);
    const again = picker.items.filter(({ offer }) => active && offer?.id === active);
    if (again.length > 0) picker.activeItems = again;
    picker.busy = false;
  });
  try {
    return await new Promise((resolve) => {
      picker.onDidAccept(() => picker.selectedItems[0]?.offer && resolve(picker.selectedItems[0].offer));
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
  } finally {
    closed.abort();
    picker.dispose();
  }
}

function rowsOf(parley: Parley, { listings, problem }: Listings): Row[] {
  const groups = Map.groupBy(offersOf(parley, listings), ({ installed, builtIn }) =>
    installed ? 'Installed' : builtIn ? 'Tested with Parley' : 'Registry',
  );
  const rows = (['Installed', 'Tested with Parley', 'Registry'] as const).flatMap((label): Row[] => {
    const offers = (groups.get(label) ?? []).sort((a, b) => a.name.localeCompare(b.name));
    return [{ label, kind: vscode.QuickPickItemKind.Separator }, ...offers.map(rowOf)];
  });
  if (!problem) return rows;
  const description =
    listings.length > 0 ? 'This is the list from last time' : 'The built-in agents install without it';
  return [
    ...rows,
    {
      label: 'The registry cannot be read',
      description,
      detail: inLabel(problem),
      iconPath: new vscode.ThemeIcon('warning'),
      alwaysShow: true,
    },
  ];
}

function rowOf(offer: Offer): Row {
  const { name, description, installed, update } = offer;
  const release = installed?.current.release ?? offer.release;
  const icon = update ? 'arrow-circle-up' : installed ? 'check' : release ? 'cloud-download' : 'circle-slash';
  return {
    offer,
    label: inLabel(name),
    iconPath: new vscode.ThemeIcon(icon),
    description: release
      ? `${release.version}${update ? `, ${update.version} is available` : ''}`
      : 'Not available for this machine',
    detail: inLabel([release && describeSource(release.source), description].filter(Boolean).join(' · ')),
  };
}
