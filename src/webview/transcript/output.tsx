import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { codeHeight, textPages } from '../scroll/lines.ts';
import { Paged } from '../scroll/paged.tsx';
import { plainOutput, styledOutput } from './ansi.ts';

/** Preformatted text in a box of bounded height. A terminal's is seen from its end, and stays there as it grows. */
export function Output({ text, seenFrom = 'start' }: { text: string; seenFrom?: 'start' | 'end' }): VNode {
  const pages = useMemo(() => textPages(text), [text]);
  return (
    <div class={`output scroller from-${seenFrom}`} tabIndex={0}>
      <div>
        <Paged pages={pages} seenFrom={seenFrom} height={codeHeight} text={plainOutput}>
          {(page, index) => (
            <pre>
              {styledOutput(page, pages[index - 1]).map((part) =>
                part.style ? <span style={part.style}>{part.text}</span> : part.text,
              )}
            </pre>
          )}
        </Paged>
      </div>
    </div>
  );
}
