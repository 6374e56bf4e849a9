// Takes over Preact's render queue, to keep the reader's selection and to render on demand.
import { options } from 'preact';
import { pointAt } from './text-points.ts';

/** Called while the DOM is still as the last render left it. */
export const beforeRender = new Set<() => void>();

let queued: (() => void) | undefined;

options.debounceRendering = (render) => {
  queued = render;
  queueMicrotask(renderNow);
};

/** Brings the DOM up to date before returning. */
export function renderNow(): void {
  if (!queued) return;
  for (const listener of beforeRender) listener();
  const restoreSelection = saveSelection();
  while (queued) {
    const render = queued;
    queued = undefined;
    render();
  }
  restoreSelection?.();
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
