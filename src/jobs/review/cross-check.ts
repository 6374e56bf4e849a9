// Has each finding that only one agent of a panel raised confirmed or refuted by another.
import { readChecks } from '../../model/review/answer.ts';
import { sizeOf } from '../../model/review/passes.ts';
import type { Finding, Opinion } from '../../model/review/report.ts';
import type { Member, Panel } from './panel.ts';
import { PASS_BUDGET, type Plan } from './plan.ts';
import { crossCheckPrompt } from './prompts.ts';

const FINDINGS_PER_PROMPT = 20;
/** With no bound, one agent's flood of findings would run up the other's bill unasked. */
const MAX_CHECKED = 200;

/** `lone` come most severe first. `able` are the members that got through the review. */
export async function crossCheck(
  panel: Panel,
  plan: Plan,
  lone: Finding[],
  able: Member[],
  onProgress: (text: string) => void,
): Promise<Map<Finding, Opinion>> {
  if (lone.length > MAX_CHECKED) panel.notes.add(`Only the ${MAX_CHECKED} most severe findings were cross-checked.`);
  const checkerOf = ({ agent }: Finding): Member | undefined => {
    const next = able[(able.findIndex(({ name }) => name === agent) + 1) % able.length];
    return next?.name === agent ? undefined : next;
  };
  const opinions = new Map<Finding, Opinion>();

  const check = async ([checker, own]: [Member | undefined, Finding[]]): Promise<void> => {
    if (!checker) return;
    onProgress('Cross-checking');
    const batches = [...Map.groupBy(own, (_, index) => Math.floor(index / FINDINGS_PER_PROMPT)).values()];
    const questions = batches.map((batch) => ({
      label: 'cross-check',
      prompt: promptFor(plan, batch),
      read: readChecks,
    }));
    const outcomes = await panel.ask(checker, questions, () => {});
    for (const [at, { answer, failure }] of outcomes.entries()) {
      for (const [index, finding] of batches[at]!.entries()) {
        const given = answer?.find(({ id }) => id.match(/\d+/)?.[0] === String(index + 1));
        const text = given?.reason ?? failure?.title ?? 'It said nothing about this finding.';
        opinions.set(finding, { agent: checker.name, stance: given?.stance ?? 'unchecked', text });
      }
    }
  };
  await Promise.all(Array.from(Map.groupBy(lone.slice(0, MAX_CHECKED), checkerOf), check));
  return opinions;
}

/** The checker gets as many of the findings' diffs as fit. It can read the rest of the code for itself. */
function promptFor({ diffs, subject }: Plan, findings: Finding[]): string {
  const files = new Set(findings.map(({ location }) => location?.file));
  let room = PASS_BUDGET;
  const shown = diffs.filter((diff) => {
    const fits = files.has(diff.file) && sizeOf(diff) <= room;
    if (fits) room -= sizeOf(diff);
    return fits;
  });
  return crossCheckPrompt(subject.description, findings, shown);
}
