// A thread as Markdown: for export, and for an agent that takes a conversation over.
import { describeFailure } from './failure.ts';
import { LIMITS } from './limits.ts';
import type { Attachment, Entry, Thread } from './thread.ts';
import { proseOf } from './tool-state.ts';

const HANDOVER = 'handover';

export function fenced(text: string, language = ''): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function toMarkdown({ meta, entries }: Thread, agentName: string): string {
  const parts = entries.map((entry) => describe(entry, agentName, true));
  return `${[`# ${meta.title || 'Chat'}`, ...parts].filter(Boolean).join('\n\n')}\n`;
}

/** The goal, the plan and the changed files in full, and as much of the recent conversation as fits. */
export function handover({ entries }: Thread, agentName: string, budget: number = LIMITS.handover): Attachment {
  const own = entries.filter(({ parent }) => parent === undefined);
  const goal = own.find((entry) => entry.kind === 'user');
  const plans = own.flatMap((entry) => (entry.kind === 'plan' && !entry.removed ? entry : []));
  // A plan in prose, once approved, is followed by a checklist that says far less.
  const plan = [plans.findLast(({ text }) => text), plans.findLast(({ text }) => !text)]
    .flatMap((entry) => (entry ? describe(entry, agentName, false) : []))
    .join('\n\n');
  const files = own.flatMap((entry) => (entry.kind === 'changes' ? entry.files : []));
  const changed = new Set(files.filter(({ state }) => state !== 'undone').map(({ path }) => `- ${path}`));
  const whole = own
    .map((entry) => describe(entry, agentName, false))
    .filter(Boolean)
    .join('\n\n');
  const sections = [
    `This is an earlier conversation between the user and ${agentName}. Go on from it; do not redo finished work.`,
    goal && `# Goal\n\n${goal.text.slice(0, budget)}`,
    plan && `# Plan\n\n${plan}`,
    changed.size > 0 && `# Files changed so far\n\n${[...changed].join('\n')}`,
    `# Conversation\n\n${whole.length > budget ? `(Its start is left out.)\n\n…${whole.slice(-budget)}` : whole}`,
  ];
  const text = sections.filter(Boolean).join('\n\n');
  return {
    id: HANDOVER,
    label: `Chat with ${agentName}`,
    icon: 'comment-discussion',
    content: { type: 'text', text },
  };
}

export function isHandover({ id }: Attachment): boolean {
  return id === HANDOVER;
}

function describe(entry: Entry, agentName: string, inFull: boolean): string {
  switch (entry.kind) {
    case 'user': {
      const attached = entry.attachments.map(({ label }) => label).join(', ');
      return `## User\n\n${entry.text}${attached && `\n\n*Attached: ${attached}*`}\n\n## ${agentName}`;
    }
    case 'message':
      return entry.text.trim();
    case 'thought':
      return inFull ? entry.text.trim().replace(/^/gm, '> ') : '';
    case 'tool': {
      const line = `- ${entry.title} (${entry.status}${entry.decision ? `: ${entry.decision}` : ''})`;
      const output = inFull && (entry.text || proseOf(entry));
      return output ? `${line}\n\n${fenced(output)}` : line;
    }
    case 'plan':
      return (
        entry.text ||
        entry.items.map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${text}`).join('\n')
      );
    case 'changes':
      return entry.files
        .map(({ path, change, state }) => `- ${path}: ${change}${state === 'undone' ? ', then undone' : ''}`)
        .join('\n');
    case 'failure':
      return `**Failed:** ${describeFailure(entry.failure)}`;
    case 'notice':
      return inFull ? `**${entry.title}** ${entry.text}` : '';
    case 'subagent':
    case 'job':
      return `- ${entry.title} (${entry.status})`;
    case 'compaction':
      return inFull ? `**Context compacted.** ${entry.text}` : '';
    case 'content':
      return entry.content.type === 'link' ? `<${entry.content.uri}>` : `*(${entry.content.type})*`;
    case 'turn':
      return entry.stop === 'end_turn' || entry.stop === 'failed' ? '' : `*Stopped: ${entry.stop}*`;
  }
}
