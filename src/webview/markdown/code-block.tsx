import type { VNode } from 'preact';
import { CopyButton, IconButton } from '../controls.tsx';
import { Coloured } from '../highlight/coloured.tsx';
import { post } from '../host.ts';
import { codeHeight } from '../scroll/lines.ts';
import { Paged } from '../scroll/paged.tsx';

/** How many earlier pages the highlighter reads, to know whether a page starts inside a comment or a string. */
const CONTEXT_PAGES = 20;

/** `label` is what follows a fence: a language, or a file's name. */
export function CodeBlock({ label, pages }: { label: string; pages: string[] }): VNode {
  const language = /[\w+#-]*(?=$|[\s,{:])/.exec(label.trim().toLowerCase())?.[0] ?? '';
  const code = (): string => pages.join('').replace(/\n$/, '');
  return (
    <div class="code-block">
      <div class="actions">
        <CopyButton label="Copy" text={code} />
        <IconButton icon="insert" label="Insert at Cursor" onClick={() => post({ type: 'insertCode', text: code() })} />
      </div>
      <div class="code" tabIndex={0}>
        <Paged key={language} pages={pages} seenFrom="end" height={codeHeight} text={String}>
          {(page, index) => (
            <Coloured
              language={language}
              code={page}
              context={() => pages.slice(Math.max(0, index - CONTEXT_PAGES), index).join('')}
            />
          )}
        </Paged>
      </div>
    </div>
  );
}
