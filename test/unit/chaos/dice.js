import { createHash } from 'node:crypto';

/** Seeded choices. */
export function dice(seed) {
  let rolls = 0;
  const below = (n) => createHash('sha1').update(`${seed}/${rolls++}`).digest().readUInt32BE() % n;
  return { below, oneIn: (n) => below(n) === 0, pick: (...choices) => choices[below(choices.length)] };
}
