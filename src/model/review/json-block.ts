import { jsonrepair } from 'jsonrepair';

/** An object starts here if a fence opens just before it, or if its first key is one that an answer has. */
const OPENING =
  /\{(?:(?<=(?<fence>```|~~~)\w{0,12} ?\r?\n\s{0,40}\{)|(?=\s{0,40}["']?(?:verdict|summary|findings|checks)["']?\s?:))/g;
const CLOSING_FENCE = /\n[ \t]{0,8}(?:```|~~~)/;
/** Each object that never closes costs a scan to the end of the text. */
const MAX_UNCLOSED = 20;

/**
 * The last JSON object in a model's reply that mentions `key`, with the usual slips mended.
 * If that one is cut off or beyond repair there is no result: an earlier block may be a quotation or a draft.
 */
export function lastJsonBlock(reply: string, key: string): unknown {
  const mentionsKey = new RegExp(`\\b${key}["']?\\s?:`);
  let block: string | undefined;
  let position = 0;
  let unclosed = 0;
  for (const { index, groups } of reply.matchAll(OPENING)) {
    // Past an object that never closed, a bare brace may be inside one of its strings.
    if (index < position || (unclosed > 0 && !groups?.fence)) continue;
    let end = endOfObject(reply, index);
    if (end === undefined) {
      if (++unclosed > MAX_UNCLOSED) return undefined;
      // An unescaped quote hides the last brace from the scan, but a closed fence shows that nothing was cut.
      const fence = groups?.fence ? reply.slice(index).search(CLOSING_FENCE) : -1;
      if (
        fence >= 0 &&
        reply
          .slice(index, index + fence)
          .trimEnd()
          .endsWith('}')
      )
        end = index + fence;
    }
    const text = reply.slice(index, end);
    if (mentionsKey.test(text)) block = end === undefined ? undefined : text;
    position = end ?? position;
  }
  return block === undefined ? undefined : parse(block);
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === '{') depth++;
    else if (character === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}

function parse(block: string): unknown {
  for (const mend of [String, jsonrepair]) {
    try {
      return JSON.parse(mend(block));
    } catch {
      continue;
    }
  }
  return undefined;
}
