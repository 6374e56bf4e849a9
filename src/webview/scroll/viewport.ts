// Tells parts of the transcript when they come near the viewport and when they leave it.

/** How far outside the viewport, in pixels, still counts as near. */
export const NEAR = 400;

type Listener = (near: boolean) => void;

const listeners = new WeakMap<Element, Listener>();
const observers = new WeakMap<Element, IntersectionObserver>();

export function watchViewport(element: Element, listener: Listener): () => void {
  // In a frame, a margin counts only with an explicit root.
  const root = element.closest('.scroller') ?? document.body;
  const observer = observers.get(root) ?? new IntersectionObserver(notify, { root, rootMargin: `${NEAR}px 0px` });
  observers.set(root, observer);
  listeners.set(element, listener);
  observer.observe(element);
  return () => observer.unobserve(element);
}

function notify(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting } of entries) listeners.get(target)?.(isIntersecting);
}
