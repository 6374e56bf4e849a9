// A team as MCP tools. Their schemas are flat, since not every model API takes unions.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { AgentSummary } from '../../agents/launch.ts';
import { duration } from '../../model/format.ts';
import type { ReviewTarget } from '../../model/review/options.ts';
import { elapsedOf, isActive, spentOn } from '../job.ts';
import { paragraphs } from '../rescue/prompts.ts';
import instructions from './prompts/instructions.md';
import type { Standing, Team } from './team.ts';

const MAX_TEXT = 100_000;
const READS = { readOnlyHint: true };

const name = z.string().min(1).max(200);
const prose = z.string().trim().min(1).max(MAX_TEXT);
const job = name.describe('The id that an earlier call gave.');
const change = {
  target: z.enum(['working-tree', 'staged', 'branch', 'commit']).optional().describe('Default: working-tree.'),
  base: name.optional().describe('With target "branch": the branch to compare with. Default: the one it comes from.'),
  commit: name.optional().describe('With target "commit": which one. Default: HEAD.'),
  focus: prose.optional().describe('What to look at most closely.'),
};

export function toolsOf(team: Team, version: string): McpServer {
  const server = new McpServer({ name: 'parley', version }, { instructions });
  const who = {
    agent: name.optional().describe(`The teammate; the first is the default. ${team.roster.map(offer).join(' ')}`),
    model: name.optional().describe('Only one that is listed for that teammate is used. Best left out.'),
  };

  const reviews = [
    ['review', false, 'Have another agent review a change for defects. It cannot write.'],
    [
      'adversarial_review',
      true,
      'Have another agent challenge the design and assumptions of a change. It cannot write.',
    ],
  ] as const;
  for (const [tool, adversarial, description] of reviews) {
    server.registerTool(
      tool,
      { description, inputSchema: z.strictObject({ ...change, ...who }), annotations: READS },
      async (input) => answer(await team.review(input, { target: targetOf(input), focus: input.focus, adversarial })),
    );
  }
  server.registerTool(
    'ask',
    {
      description: 'Ask another agent for advice. It reads a copy of the folder, and cannot write.',
      inputSchema: z.strictObject({ question: prose.describe('The question, with all its context.'), ...who }),
      annotations: READS,
    },
    async (input) => answer(await team.ask(input, input.question)),
  );
  server.registerTool(
    'rescue',
    {
      description: 'Hand a problem to another agent, which edits files and runs commands as the user allows.',
      inputSchema: z.strictObject({
        problem: prose.describe('What is wrong, what was tried, and how to tell that it is solved.'),
        background: z
          .boolean()
          .optional()
          .describe('Do not wait. It works in a copy of the folder, whose changes only the user can apply.'),
        ...who,
      }),
    },
    async (input) => answer(await team.rescue(input, input.problem, input.background ?? false)),
  );
  server.registerTool(
    'message',
    {
      description: 'Tell a running rescue or ask something more.',
      inputSchema: z.strictObject({ job, text: prose }),
    },
    async (input) =>
      say((await team.message(input.job, input.text)) === 'delivered' ? 'Delivered.' : 'It gets this after its turn.'),
  );
  server.registerTool(
    'status',
    {
      description: 'Say at once where one job stands, or all that you started.',
      inputSchema: z.strictObject({ job: job.optional() }),
      annotations: READS,
    },
    async (input) => {
      const standings = input.job ? [await team.standing(input.job)] : await team.all();
      return say(standings.map(statusLine).join('\n') || 'You have started no job.');
    },
  );
  server.registerTool(
    'result',
    {
      description: 'Wait a while for a job, and get its result. Call it again if the job is still running.',
      inputSchema: z.strictObject({ job }),
      annotations: READS,
    },
    async (input) => answer(await team.result(input.job)),
  );
  server.registerTool('cancel', { description: 'Stop a job.', inputSchema: z.strictObject({ job }) }, async (input) =>
    say(statusLine(await team.cancel(input.job))),
  );
  return server;
}

function offer({ id, name: title, allowedModels }: AgentSummary): string {
  return `"${id}": ${title}${allowedModels.length > 0 ? `, with the models ${allowedModels.join(', ')}` : ''}.`;
}

function targetOf({ target, base, commit }: z.infer<z.ZodObject<typeof change>>): ReviewTarget {
  const kind = target ?? (base ? 'branch' : commit ? 'commit' : 'working-tree');
  if (base && kind !== 'branch') throw new Error('base: It goes only with the target "branch".');
  if (commit && kind !== 'commit') throw new Error('commit: It goes only with the target "commit".');
  if (kind === 'branch') return { kind, base };
  return kind === 'commit' ? { kind, commit } : { kind };
}

function statusLine({ id, job: started, error }: Standing): string {
  if (!started) return error ? `Job ${id} did not run. ${error}` : `Job ${id} is starting, or waits for the user.`;
  const { state, title, transcripts, summary, progress } = started;
  const spent = spentOn(started);
  const facts = [title, transcripts[0]?.agentName, duration(elapsedOf(started)), spent].filter(Boolean).join(' · ');
  const words = state === 'waiting' ? 'waiting for the user' : state;
  return `Job ${id}: ${words} (${facts}). ${summary ?? progress ?? ''}`.trim();
}

function answer(standing: Standing): CallToolResult {
  const { id, job: started, error, warning } = standing;
  const goesOn = started ? isActive(started) : !error;
  const text = paragraphs([
    warning && `Warning: ${warning}`,
    statusLine(standing),
    goesOn ? `It goes on. Do not start it again: call "result" with the job "${id}" to wait for it.` : started?.result,
  ]);
  return { ...say(text), isError: !goesOn && started?.state !== 'completed' };
}

function say(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}
