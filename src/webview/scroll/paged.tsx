// Long content is cut into pages, and only those near the viewport are in the DOM. The others are gaps of the
// same height. Pages nest: a page of entries holds a page of blocks, which holds a page of code.
import type { VNode } from 'preact';
import { Page, type Source } from './page.tsx';

/** Pages past the first chapter are grouped, so that a frame does not pay for thousands of gaps. */
const CHAPTER_PAGES = 24;

interface Props<Content> extends Source<Content> {
  pages: Content[];
  /** The end that is likely to be seen first, and is drawn without waiting to learn where it lies. */
  seenFrom: 'start' | 'end';
  /** Rising page numbers, needed where pages may arrive before others. */
  numbers?: number[];
}

type Numbered<Content> = [number: number, content: Content];

export function Paged<Content>({ pages, seenFrom, numbers, ...source }: Props<Content>): VNode {
  const all = pages.map((content, index): Numbered<Content> => [numbers?.[index] ?? index, content]);
  // A table cannot nest its bodies.
  const chapters = Map.groupBy(all, ([number]) => (source.tag ? 0 : Math.floor(number / CHAPTER_PAGES)));
  const chapterSource: Source<Numbered<Content>[]> = {
    height: (chapter) => chapter.reduce((sum, [, content]) => sum + source.height(content), 0),
    text: (chapter) => chapter.map(([, content]) => source.text?.(content)).join(''),
    children: (chapter) => {
      const isEager = eagerAmong(chapter, seenFrom, source);
      return chapter.map((page) => renderPage(page, isEager(page)));
    },
  };
  const renderPage = ([number, content]: Numbered<Content>, eager: boolean): VNode => (
    <Page key={number} source={source} content={content} number={number} eager={eager} alone={all.length === 1} />
  );
  const isEager = eagerAmong(all, seenFrom, source);
  return (
    <>
      {[...chapters].flatMap(([number, chapter]) =>
        number === 0 ? (
          chapter.map((page) => renderPage(page, isEager(page)))
        ) : (
          <Page key={-number} source={chapterSource} content={chapter} number={number} eager={chapter.some(isEager)} />
        ),
      )}
    </>
  );
}

/** Picks the pages that about fill a view from one end. */
function eagerAmong<Content>(
  pages: Numbered<Content>[],
  seenFrom: 'start' | 'end',
  source: Source<Content>,
): (page: Numbered<Content>) => boolean {
  const eager = new Set<Numbered<Content>>();
  for (let filled = 0; eager.size < pages.length && filled < screen.height;) {
    const page = pages.at(seenFrom === 'start' ? eager.size : -1 - eager.size) as Numbered<Content>;
    eager.add(page);
    filled += source.height(page[1]);
  }
  return (page) => eager.has(page);
}

export function inPagesOf<Item>(size: number, items: Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, page) =>
    items.slice(page * size, (page + 1) * size),
  );
}
