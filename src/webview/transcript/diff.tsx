import { h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { baseName, relativePath } from '../../model/format.ts';
import type { Diff } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { renderColours, useTokens } from '../highlight/coloured.tsx';
import type { Token } from '../highlight/tokenize.ts';
import { post } from '../host.ts';
import { thread } from '../replica.ts';
import { LINE_HEIGHT, PAGE_LINES } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { type DiffLine, diffLines, diffText } from './diff-lines.ts';

const LINE_TAGS = { added: 'ins', removed: 'del', same: 'div', skipped: 'div' };

export function DiffView({ at, diff }: { at: number; diff: Diff }): VNode {
  const { path } = diff;
  const lines = diffLines(diff);
  const pages = useMemo(() => inPagesOf(PAGE_LINES, lines), [lines]);
  const total = (wanted: DiffLine['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
  const language = baseName(path).split('.').at(-1)?.toLowerCase() ?? '';
  return (
    <div class="diff">
      <button class="line" title="Open in the Diff Editor" onClick={() => post({ type: 'openDiff', at, path })}>
        <span class="title">{relativePath(path, thread.meta.cwd)}</span>
        <LineCounts added={total('added')} removed={total('removed')} />
        {diff.cut && <span class="detail aside">too long to show here</span>}
        <Icon name="diff" />
      </button>
      <div class="output scroller" tabIndex={0}>
        <Paged pages={pages} seenFrom="start" height={(page) => page.length * LINE_HEIGHT} text={diffText}>
          {(page) => <Lines language={language} lines={page} />}
        </Paged>
      </div>
    </div>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <span class="counts aside">
      {added > 0 && <span class="added">+{added}</span>}
      {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  );
}

function Lines({ language, lines }: { language: string; lines: DiffLine[] }): VNode {
  const tokens = byLine(useTokens({ language, code: diffText(lines) })?.tokens ?? []);
  return (
    <>
      {lines.map(({ kind, text }, n) =>
        h(LINE_TAGS[kind], { class: `diff-line ${kind}` }, tokens[n]?.length ? renderColours(tokens[n]) : text),
      )}
    </>
  );
}

function byLine(tokens: Token[]): Token[][] {
  const lines: Token[][] = [[]];
  for (const [text, kind] of tokens) {
    const [first = '', ...rest] = text.split('\n');
    if (first) lines.at(-1)?.push([first, kind]);
    lines.push(...rest.map((part): Token[] => (part ? [[part, kind]] : [])));
  }
  return lines;
}
