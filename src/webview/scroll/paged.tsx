// Long content is cut into pages, and only those near the viewport are in the DOM. The others are gaps of the
// same height. Pages nest: a page of entries holds a page of blocks, which holds a page of code.
import { Component, type ComponentChildren, createRef, h, type VNode } from 'preact';
import { renderNow } from '../rendering.ts';
import { NEAR, watchViewport } from './viewport.ts';

interface Source<Content> {
  /** A guess in pixels, used until the page has been shown. */
  height: (content: Content) => number;
  /** The text that the page shows, for find. */
  text?: (content: Content) => string;
  /** Runs again only when the page's content changes. An array is compared item by item. */
  children: (content: Content, index: number) => ComponentChildren;
  tag?: 'div' | 'tbody';
}

interface PagedProps<Content> extends Source<Content> {
  pages: Content[];
  /** The end that is likely to be seen first, and is drawn without waiting to learn where it lies. */
  seenFrom: 'start' | 'end';
  /** Needed where pages may arrive before others. */
  keys?: number[];
}

interface PageProps<Content> {
  source: Source<Content>;
  content: Content;
  index: number;
  eager: boolean;
  alone: boolean;
}

/** What is known of a page that is not in the DOM. */
export interface Gap {
  content: unknown;
  text(): string;
  /** Draws the page before returning. */
  fill(): void;
}

const gaps = new WeakMap<Element, () => Gap>();

export function gapOf(element: Element): Gap | undefined {
  return element.classList.contains('gap') ? gaps.get(element)?.() : undefined;
}

export function Paged<Content>({ pages, seenFrom, keys, ...source }: PagedProps<Content>): VNode {
  const depthOf = (index: number): number => (seenFrom === 'start' ? index : pages.length - 1 - index);
  let eager = 0;
  for (let filled = 0; eager < pages.length && filled < screen.height / 2; eager++) {
    filled += source.height(pages[depthOf(eager)] as Content);
  }
  return (
    <>
      {pages.map((content, index) => (
        <Page
          key={keys?.[index] ?? index}
          source={source}
          content={content}
          index={index}
          eager={depthOf(index) < eager}
          alone={pages.length === 1}
        />
      ))}
    </>
  );
}

export function inPagesOf<Item>(size: number, items: Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, page) =>
    items.slice(page * size, (page + 1) * size),
  );
}

class Page<Content> extends Component<PageProps<Content>, { shown: boolean; measured?: number }> {
  override state: { shown: boolean; measured?: number } = { shown: this.props.eager };
  private readonly element = createRef<HTMLElement>();
  private unwatch?: () => void;

  override shouldComponentUpdate(next: PageProps<Content>, { shown }: { shown: boolean }): boolean {
    return shown !== this.state.shown || next.alone !== this.props.alone || !same(next.content, this.props.content);
  }

  override componentDidMount(): void {
    this.watch();
  }

  override componentDidUpdate(): void {
    this.watch();
  }

  override componentWillUnmount(): void {
    this.unwatch?.();
  }

  override render(): ComponentChildren {
    const { source, content, index } = this.props;
    const { tag = 'div' } = source;
    if (this.state.shown) return h(tag, { ref: this.element, class: 'page' }, source.children(content, index));
    const style = { height: `${this.state.measured ?? source.height(content)}px` };
    const filler = tag === 'tbody' && <tr style={style} />;
    return h(tag, { ref: this.element, class: 'page gap', style }, filler);
  }

  private watch(): void {
    const element = this.element.current;
    if (!element || this.unwatch || this.props.alone) return;
    gaps.set(element, () => this.asGap());
    this.unwatch = watchViewport(element, ({ isIntersecting, boundingClientRect }) => {
      if (isIntersecting) this.setState({ shown: true });
      else if (this.state.shown && !inUse(element))
        this.setState({ shown: false, measured: boundingClientRect.height });
    });
  }

  private asGap(): Gap {
    const { source, content } = this.props;
    return {
      content,
      text: () => source.text?.(content) ?? '',
      fill: () => {
        this.setState({ shown: true });
        renderNow();
        // Watching afresh reports where the page is now, so that one which stays out of sight is let go again.
        this.unwatch?.();
        this.unwatch = undefined;
        this.watch();
      },
    };
  }
}

function same(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

function inUse(element: Element): boolean {
  const selection = getSelection();
  const selected = selection?.isCollapsed === false && selection.containsNode(element, true);
  return selected || element.contains(document.activeElement) || element.querySelector('textarea') !== null;
}

/** Scrolls with `align`, and again after drawing each page that comes near, whose height was only a guess. */
export function jump(align: () => void): void {
  align();
  const near = [...document.querySelectorAll('.gap')].find((gap) => {
    const { top, bottom } = gap.getBoundingClientRect();
    const frame = (gap.closest('.scroller') as Element).getBoundingClientRect();
    return bottom > frame.top - NEAR && top < frame.bottom + NEAR;
  });
  const gap = near && gapOf(near);
  gap?.fill();
  if (gap) jump(align);
}

/** Draws every page that the selection spans, so that a copy of it lacks nothing. */
export function fillSelection(): void {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const spanned = [...document.querySelectorAll('.gap')].filter((gap) => range.intersectsNode(gap));
  for (const gap of spanned) gapOf(gap)?.fill();
  if (spanned.length > 0) fillSelection();
}
