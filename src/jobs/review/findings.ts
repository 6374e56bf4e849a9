// Makes findings of what the reviewers claimed.
import { randomUUID } from 'node:crypto';
import type { Claim } from '../../model/review/answer.ts';
import { linesOf } from '../../model/review/lines.ts';
import { mergeFindings } from '../../model/review/matching.ts';
import { place, spellingsOf } from '../../model/review/placing.ts';
import type { Finding } from '../../model/review/report.ts';
import type { ReadTexts } from './texts.ts';

export interface Said {
  agent: string;
  claim: Claim;
}

/** `roots` are folders that a path may start with. */
export async function findingsOf(said: Said[], roots: string[], read: ReadTexts): Promise<Finding[]> {
  const spellings = said.map(({ claim: { file } }) => (file === undefined ? [] : spellingsOf(file, roots)));
  const texts = await read(spellings.flat());
  const files = new Map(Array.from(texts, ([file, text]) => [file, { file, lineCount: linesOf(text).length }]));
  return mergeFindings(
    said.map(({ agent, claim }, index) => {
      const found = spellings[index]!.map((path) => files.get(path)).find(Boolean);
      return { id: randomUUID().slice(0, 13), ...place(claim, found), agent, opinions: [], state: 'open' };
    }),
  );
}
