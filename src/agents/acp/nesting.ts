/** Whether JSON text nests deeper than `limit`. Parsing it to find out could take a gigabyte. */
export function nestsDeeper(json: string, limit: number): boolean {
  if (countUpTo(json, '{', limit) + countUpTo(json, '[', limit) <= limit) return false;
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === '\\') at++;
    } else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > limit) return true;
  }
  return false;
}

/** Stops counting once past `limit`. */
function countUpTo(text: string, character: string, limit: number): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count <= limit; at = text.indexOf(character, at + 1)) count++;
  return count;
}
