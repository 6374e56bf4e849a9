/** The text node and offset that lie `length` characters into `root`. */
export function pointAt(root: Node, length: number): [Node, number] | undefined {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let left = length;
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    if (left <= text.length) return [text, left];
    left -= text.length;
  }
  return undefined;
}
