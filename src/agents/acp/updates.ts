import type { PlanEntry, SessionUpdate, StateUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ThreadEvent } from '../../model/events.ts';
import type { PlanItem, WorkStatus } from '../../model/thread.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { fromBlock, textOf } from './content.ts';
import { fromConfig } from './options.ts';
import { fromToolCall } from './tool-calls.ts';

const ROLES = { user_message_chunk: 'user', agent_message_chunk: 'message', agent_thought_chunk: 'thought' } as const;
const Failed = z.object({ error: z.object({ message: z.string() }) });

/** What an ACP v1 update means from this agent. `inSubagent` says that it came under a child session's id. */
export function fromUpdate(update: SessionUpdate, inSubagent: boolean, dialect: Dialect): ThreadEvent[] {
  const events = standardEvents(update, inSubagent, dialect);
  return dialect.amend?.(update, events) ?? events;
}

function standardEvents(update: SessionUpdate, inSubagent: boolean, dialect: Dialect): ThreadEvent[] {
  switch (update.sessionUpdate) {
    case 'user_message_chunk':
    case 'agent_message_chunk':
    case 'agent_thought_chunk': {
      const role = ROLES[update.sessionUpdate];
      return [{ type: 'chunk', role, content: fromBlock(update.content), messageId: update.messageId ?? undefined }];
    }
    case 'tool_call':
    case 'tool_call_update':
      return [fromToolCall(update, update.sessionUpdate === 'tool_call', dialect)];
    case 'plan':
      return [{ type: 'plan', id: '', items: planItems(update.entries), text: '' }];
    case 'plan_update': {
      const { plan } = update;
      const [items, text] = plan.type === 'items' ? [planItems(plan.entries), ''] : [[], plan.content];
      return [{ type: 'plan', id: plan.planId, items, text }];
    }
    case 'plan_removed':
      return [{ type: 'planRemoved', id: update.planId }];
    case 'available_commands_update': {
      const commands = update.availableCommands.map(({ name, description, input }) => ({
        name,
        description,
        hint: input?.hint,
      }));
      return [{ type: 'commands', commands }];
    }
    case 'current_mode_update':
      return [{ type: 'mode', value: update.currentModeId }];
    case 'config_option_update':
      return [{ type: 'options', options: fromConfig(update.configOptions) }];
    case 'session_info_update':
      return update.title ? [{ type: 'title', title: update.title }] : [];
    case 'usage_update': {
      const cost = update.cost ? { amount: update.cost.amount, currency: update.cost.currency } : undefined;
      return [{ type: 'usage', used: update.used, size: update.size, cost }];
    }
    case 'notice': {
      const severity = update.severity === 'warning' || update.severity === 'error' ? update.severity : 'info';
      return [
        { type: 'entry', entry: { kind: 'notice', severity, title: update.title, text: update.description ?? '' } },
      ];
    }
    case 'compaction_update': {
      const status = (['completed', 'failed', 'cancelled'] as const).find((one) => one === update.status) ?? 'running';
      const text = update.error ?? (update.summary ? textOf(update.summary) : undefined);
      return [{ type: 'compaction', id: update.compactionId, status, text }];
    }
    case 'compaction_summary_chunk':
      return [{ type: 'compaction', id: update.compactionId, append: textOf([update.content]) }];
    case 'subagent_update':
      return [
        {
          type: 'subagent',
          id: update.sessionId,
          title: update.title ?? undefined,
          text: update.description ?? undefined,
          status: update.state ? workStatus(update.state) : undefined,
          error: Failed.safeParse(update.state).data?.error.message,
          canStop: update.capabilities ? Boolean(update.capabilities.cancel) : undefined,
        },
      ];
    case 'session_message':
    case 'session_message_chunk': {
      // Both ends report a message between sessions. It is shown once, under the subagent.
      const text = textOf([update.content ?? []].flat()).replaceAll('\n', '\n> ');
      if (!inSubagent || !text) return [];
      const quoted = update.sessionUpdate === 'session_message' ? `> ${text}` : text;
      return [{ type: 'chunk', role: 'message', content: { type: 'text', text: quoted }, messageId: update.messageId }];
    }
  }
}

function planItems(entries: PlanEntry[]): PlanItem[] {
  return entries.map(({ content, status }) => ({ text: content, status }));
}

function workStatus(update: StateUpdate): WorkStatus | 'unknown' | undefined {
  if (update.state === 'running') return 'running';
  if (update.state === 'unknown') return 'unknown';
  if (update.state === 'requires_action') return 'waiting';
  if (update.state !== 'idle') return undefined;
  if (update.stopReason === 'cancelled') return 'cancelled';
  return update.stopReason === 'error' ? 'failed' : 'completed';
}
