import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { IconButton, isComposing } from '../controls.tsx';
import { receive } from '../host.ts';
import { renderNow } from '../rendering.ts';
import { chatId, loadedFrom, loadEarlier, revision } from '../replica.ts';
import { clearMarks, paint, showMatch } from './marks.ts';
import { type Match, MAX_MATCHES, patternFor, search } from './search.ts';

/** How often the count and the marks catch up with a chat that is streaming or being scrolled. */
const REFRESH_MS = 200;

export function FindBar(): VNode | null {
  const [query, setQuery] = useState<string>();
  useLayoutEffect(() => {
    const open = (): void => {
      const selected = document.activeElement?.matches('input') ? '' : getSelection()?.toString().trim();
      setQuery((current) => (selected && !selected.includes('\n') ? selected : (current ?? '')));
      renderNow();
      document.querySelector<HTMLInputElement>('.find input')?.select();
    };
    // On macOS, Ctrl+F moves the cursor.
    const modifier = navigator.userAgent.includes('Mac') ? 'metaKey' : 'ctrlKey';
    document.addEventListener('keydown', (event) => {
      if (event.key.toLowerCase() !== 'f' || !event[modifier] || event.shiftKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      open();
    });
    return receive('find', open);
  }, []);
  return query === undefined ? null : <OpenBar key={chatId.value} query={query} setQuery={setQuery} />;
}

interface Found {
  pattern: RegExp;
  matches: Match[];
  /** Absent until the first match has been shown. */
  current?: Match;
}

function OpenBar({ query, setQuery }: { query: string; setQuery: (query: string | undefined) => void }): VNode {
  const pattern = useMemo(() => (query.trim() ? patternFor(query) : undefined), [query]);
  const [found, setFound] = useState<Found>();
  const complete = loadedFrom.value === 0;
  const { matches = [], current } = found && found.pattern === pattern ? found : {};
  const position = matches.findIndex(({ at, nth }) => at === current?.at && nth === current.nth);
  const latest = useRef(current);
  latest.current = current;

  useLayoutEffect(loadEarlier, [loadedFrom.value]);
  useEffect(() => {
    if (!pattern || !complete) return undefined;
    const searching = new AbortController();
    keepSearching(pattern, searching.signal, (fresh) => {
      // The newest match comes first, since a chat is read from its end.
      const first = latest.current ? undefined : fresh.at(-1);
      setFound({ pattern, matches: fresh, current: latest.current ?? first });
      if (first) showMatch(first, pattern);
      else paint(pattern, latest.current);
    });
    return () => {
      searching.abort();
      clearMarks();
    };
  }, [pattern, complete]);

  const step = (by: number): void => {
    const next = matches.at((position + by) % matches.length);
    if (!next || !pattern) return;
    setFound({ pattern, matches, current: next });
    showMatch(next, pattern);
  };
  const close = (): void => {
    setQuery(undefined);
    (document.querySelector<HTMLElement>('.draft') ?? document.querySelector<HTMLElement>('.scroller'))?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (event.key === 'Escape') close();
    else if (event.key === 'Enter' && event.target instanceof HTMLInputElement) step(event.shiftKey ? -1 : 1);
  };

  const total = `${matches.length}${matches.length === MAX_MATCHES ? '+' : ''}`;
  const result = matches.length > 0 ? `${position + 1} of ${total}` : 'No results';
  return (
    <div class="find column" role="search" onKeyDown={onKeyDown}>
      <input
        aria-label="Find"
        placeholder="Find"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <span class="detail" role="status">
        {pattern && (found?.pattern === pattern ? result : '…')}
      </span>
      <IconButton icon="arrow-up" label="Previous Match" disabled={!current} onClick={() => step(-1)} />
      <IconButton icon="arrow-down" label="Next Match" disabled={!current} onClick={() => step(1)} />
      <IconButton icon="close" label="Close Find" onClick={close} />
    </div>
  );
}

/** Reports the matches now, and again whenever the chat or what is drawn of it has changed. */
function keepSearching(pattern: RegExp, signal: AbortSignal, report: (matches: Match[]) => void): void {
  let timer: number | undefined;
  let searched: { revision: number; matches: Match[] } | undefined;
  const refresh = async (): Promise<void> => {
    if (searched?.revision !== revision.peek()) {
      searched = { revision: revision.peek(), matches: await search(pattern, signal) };
    }
    if (signal.aborted) return;
    timer = undefined;
    report(searched.matches);
    if (searched.revision !== revision.peek()) refreshSoon();
  };
  const refreshSoon = (): void => void (timer ??= setTimeout(() => void refresh(), searched ? REFRESH_MS : 0));
  const changes = new MutationObserver(refreshSoon);
  changes.observe(document.querySelector('.transcript .rows') as Node, { childList: true, subtree: true });
  const unsubscribe = revision.subscribe(refreshSoon);
  signal.addEventListener('abort', () => {
    clearTimeout(timer);
    changes.disconnect();
    unsubscribe();
  });
}
