// Makes Markdown that holds an agent's words safe to show: it fetches and runs nothing.
import { marked } from 'marked';

/** Without these, Markdown has no link with hidden target, no image and no HTML. */
const ACTIVE_SYNTAX = /\](?=[(:])|<(?=[a-z/!?])/gi;
const FENCE = /`{3,}|~{3,}/;

/**
 * Links, images and HTML are broken with an invisible space. Text that has none is left as it is, so code such as
 * `a[i](x)` can be copied from it.
 *
 * What is code depends on the text around it. So give this whole blocks, and put a blank line between the results.
 */
export function inert(markdown: string): string {
  // Indented, it could carry on a list that the block before it ends with.
  const text = markdown.trim();
  const broken = text.replace(ACTIVE_SYNTAX, '$&\u200b');
  return withFenceClosed(broken !== text && isActive(text) ? broken : text);
}

/** Several blocks as one text. */
export function inertBlocks(blocks: (string | false | undefined)[]): string {
  return blocks.flatMap((block) => (block ? [inert(block)] : [])).join('\n\n');
}

function isActive(markdown: string): boolean {
  let active = false;
  void marked.walkTokens(marked.lexer(markdown), ({ type, raw }) => {
    active ||= type === 'image' || type === 'html' || type === 'def' || (type === 'link' && /^[[<]/.test(raw));
  });
  return active;
}

/** An open fence would swallow what follows, and turn the code there into text. */
function withFenceClosed(markdown: string): string {
  const last = FENCE.test(markdown) ? marked.lexer(`${markdown}\n\nend`).at(-1) : undefined;
  return last?.type === 'code' ? `${markdown}\n${FENCE.exec(last.raw)![0]}` : markdown;
}
