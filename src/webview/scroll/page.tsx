import { Component, type ComponentChildren, createRef, h } from 'preact';
import { withNextRender } from '../rendering.ts';
import { type Gap, isSelected, registerGap } from './gaps.ts';
import { watchViewport } from './viewport.ts';

export interface Source<Content> {
  /** A guess in pixels, used until the page has been shown. */
  height: (content: Content) => number;
  /** The text that the page shows, for find. */
  text?: (content: Content) => string;
  /** Runs again only when the page's content changes. Arrays are compared item by item. */
  children: (content: Content, number: number) => ComponentChildren;
  tag?: 'tbody';
}

interface Props<Content> {
  source: Source<Content>;
  content: Content;
  number: number;
  /** Starts out drawn. */
  eager: boolean;
  /** An only page stays drawn for as long as whatever holds it. */
  alone?: boolean;
}

interface State {
  drawn: boolean;
  measured?: number;
}

/** Its content while it is near the viewport, and a gap of the same height while it is not. */
export class Page<Content> extends Component<Props<Content>, State> {
  override state: State = { drawn: this.props.eager };
  private readonly element = createRef<HTMLElement>();
  private unwatch?: () => void;
  private near = false;

  override shouldComponentUpdate({ alone, content }: Props<Content>, { drawn }: State): boolean {
    return drawn !== this.state.drawn || alone !== this.props.alone || !same(content, this.props.content);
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
    const { source, content, number } = this.props;
    const { tag = 'div' } = source;
    if (this.state.drawn) return h(tag, { ref: this.element, class: 'page' }, source.children(content, number));
    const style = { height: `${this.state.measured ?? source.height(content)}px` };
    return h(tag, { ref: this.element, class: 'page gap', style }, source.tag && <tr style={style} />);
  }

  private watch(): void {
    const element = this.element.current;
    if (!element || this.unwatch || this.props.alone) return;
    registerGap(element, () => this.asGap());
    this.unwatch = watchViewport(element, (near) => {
      this.near = near;
      if (near !== this.state.drawn) {
        if (near) this.draw(element);
        else withNextRender(() => this.release(element));
      }
    });
  }

  private draw(element: HTMLElement): void {
    // Were the browser to anchor on this page while its height changes, the text below it would jump.
    element.style.overflowAnchor = 'none';
    requestAnimationFrame(() => setTimeout(() => (element.style.overflowAnchor = '')));
    this.setState({ drawn: true });
  }

  private release(element: HTMLElement): void {
    if (this.near || !this.state.drawn || !element.isConnected) return;
    const retry = (): void => withNextRender(() => this.release(element));
    if (inUse(element)) document.addEventListener('selectionchange', retry, { once: true });
    else this.setState({ drawn: false, measured: element.getBoundingClientRect().height });
  }

  private asGap(): Gap {
    const { source, content } = this.props;
    return {
      content,
      text: () => source.text?.(content) ?? '',
      fill: () => {
        this.near = true;
        this.setState({ drawn: true });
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
  return a.length === b.length && a.every((item, index) => same(item, b[index]));
}

function inUse(element: Element): boolean {
  return isSelected(element) || element.contains(document.activeElement) || element.querySelector('textarea') !== null;
}
