import { h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Content, Diff } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { relativePath } from '../../model/format.ts';
import { post } from '../host.ts';
import { Link } from '../markdown/link.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { thread } from '../replica.ts';
import { LINE_HEIGHT, PAGE_LINES } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { type DiffLine, diffLines, diffText } from './diff-lines.ts';
import { Output } from './output.tsx';

const LINE_TAGS = { added: 'ins', removed: 'del', same: 'div', skipped: 'div' };

/** Tools give plain text as often as Markdown, and plain text would lose its lines if read as Markdown. */
export function isMarkdown(text: string, isProse: boolean): boolean {
  return isProse || /^```/m.test(text);
}

interface Props {
  at: number;
  content: Content;
  isProse?: boolean;
}

export function ContentView({ at, content, isProse = true }: Props): VNode {
  switch (content.type) {
    case 'text':
      return isMarkdown(content.text, isProse) ? <Markdown text={content.text} /> : <Output text={content.text} />;
    case 'image':
      return <img src={`data:${content.mimeType};base64,${content.data}`} alt="Image from the agent" />;
    case 'audio':
      return <audio controls src={`data:${content.mimeType};base64,${content.data}`} />;
    case 'link':
      return <Resource uri={content.uri} name={content.name} />;
    case 'resource':
      return (
        <>
          <Resource uri={content.uri} name={content.uri} />
          <Output text={content.text} />
        </>
      );
    case 'diff':
      return <DiffView at={at} diff={content} />;
  }
}

function Resource({ uri, name }: { uri: string; name: string }): VNode {
  return (
    <div>
      <Link href={uri}>
        <Icon name="link" /> {name}
      </Link>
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

function DiffView({ at, diff }: { at: number; diff: Diff }): VNode {
  const { path } = diff;
  const lines = diffLines(diff);
  const pages = useMemo(() => inPagesOf(PAGE_LINES, lines), [lines]);
  const total = (wanted: DiffLine['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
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
          {(page) => page.map(({ kind, text }) => h(LINE_TAGS[kind], { class: `diff-line ${kind}` }, text))}
        </Paged>
      </div>
    </div>
  );
}
