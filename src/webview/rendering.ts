// Takes over Preact's render queue, to keep the reader's selection and to choose when to render.
import { options } from 'preact';

/** Longer than the pause between two updates of a stream. */
const PATIENCE_MS = 80;

/** Has the events `before` and `after` for each render. */
export const renders = new EventTarget();

let queued: (() => void) | undefined;
const waiting: (() => void)[] = [];
let patience: number | undefined;

options.debounceRendering = (render) => {
  queued = render;
  queueMicrotask(renderNow);
};

/** Makes a change that is in no hurry share the frame of a stream's next update. Frames are what costs. */
export function withNextRender(change: () => void): void {
  waiting.push(change);
  patience ??= setTimeout(renderNow, PATIENCE_MS);
}

/** Brings the DOM up to date before returning. */
export function renderNow(): void {
  clearTimeout(patience);
  patience = undefined;
  for (const change of waiting.splice(0)) change();
  if (!queued) return;
  renders.dispatchEvent(new Event('before'));
  const restoreSelection = saveSelection();
  while (queued) {
    const render = queued;
    queued = undefined;
    render();
  }
  restoreSelection?.();
  renders.dispatchEvent(new Event('after'));
}

/** Rewriting a text node, or splitting it into coloured spans, would drop a selection that ends in it. */
function saveSelection(): (() => void) | undefined {
  const selection = getSelection();
  if (!selection?.anchorNode || !selection.focusNode || selection.isCollapsed) return undefined;
  const anchor = savePoint(selection.anchorNode, selection.anchorOffset);
  const focus = savePoint(selection.focusNode, selection.focusOffset);
  const before = selection.getRangeAt(0);
  const [start, end] = [before.startOffset, before.endOffset];
  const nodes = [before.startContainer, before.endContainer];
  return () => {
    const untouched = nodes[0] === before.startContainer && nodes[1] === before.endContainer;
    if (untouched && start === before.startOffset && end === before.endOffset) return;
    const [from, to] = [anchor(), focus()];
    if (from && to) selection.setBaseAndExtent(...from, ...to);
  };
}

function savePoint(node: Node, offset: number): () => [Node, number] | undefined {
  const block = (node instanceof Element ? node : node.parentElement)?.closest('.page');
  if (!block) return () => [node, offset];
  const lead = new Range();
  lead.setStart(block, 0);
  lead.setEnd(node, offset);
  const { length } = lead.toString();
  return () => (block.isConnected ? pointAt(block, length) : undefined);
}

/** The text node and offset that lie `length` characters into `root`. */
function pointAt(root: Node, length: number): [Node, number] | undefined {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let left = length;
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    if (left <= text.length) return [text, left];
    left -= text.length;
  }
  return undefined;
}
