// Messages in the shapes that the agents' source gives them.
import assert from 'node:assert/strict';
import { fromUpdate } from '../../../src/agents/acp/updates.ts';
import { claude } from '../../../src/agents/dialects/claude.ts';
import { codex } from '../../../src/agents/dialects/codex.ts';
import { gemini } from '../../../src/agents/dialects/gemini.ts';
import { Reducer } from '../../../src/model/reducer.ts';
import { emptyThread } from '../../../src/model/thread.ts';

function entriesAfter(dialect, ...updates) {
  const reducer = new Reducer(emptyThread('agent', '/'), () => {});
  for (const event of updates.flatMap((update) => fromUpdate(update, false, dialect))) reducer.reduce(event);
  return reducer.thread.entries;
}
const text = (words) => ({ type: 'text', text: words });
const chunk = (role, words, _meta) => ({ sessionUpdate: `${role}_chunk`, content: text(words), _meta });
const call = (fields) => ({ sessionUpdate: 'tool_call_update', toolCallId: 'a', ...fields });

describe('Claude’s quirks', () => {
  it('shows a command in the background as running until its terminal exits', () => {
    const result = call({ status: 'completed', _meta: { claudeCode: { toolName: 'Bash' } } });
    const exit = call({ _meta: { terminal_exit: { exit_code: null } } });
    const withOutput = { ...result, content: [{ type: 'content', content: text('done') }] };
    const statuses = [[result], [result, exit], [withOutput], [call({ status: 'failed' }), exit]].map(
      (updates) => entriesAfter(claude, ...updates)[0].status,
    );
    assert.deepEqual(statuses, ['running', 'completed', 'completed', 'failed']);
  });

  it('names the file of a notebook edit and of a search', () => {
    const [edit] = entriesAfter(
      claude,
      call({ name: 'NotebookEdit', kind: 'other', rawInput: { notebook_path: '/n' } }),
    );
    const [search] = entriesAfter(claude, call({ name: 'Grep', rawInput: { path: '/s' } }));
    assert.deepEqual([edit.tool, edit.locations, search.locations], ['edit', [{ path: '/n' }], [{ path: '/s' }]]);
  });
});

describe('Codex’s quirks', () => {
  const news = (about) => ({ sessionUpdate: 'session_info_update', _meta: { codex: about } });

  it('takes a system error for a failing turn', () => {
    const status = (type) => fromUpdate(news({ threadStatus: { type } }), false, codex);
    assert.deepEqual([status('systemError'), status('active')], [[{ type: 'failing' }], []]);
  });

  it('says that it retries', () => {
    const error = { message: 'Reconnecting... 1/5', additionalDetails: 'stream closed', willRetry: true };
    assert.deepEqual(entriesAfter(codex, news({ error }), news({ error: { ...error, willRetry: false } })), [
      { kind: 'notice', severity: 'warning', title: 'Reconnecting... 1/5', text: 'stream closed' },
    ]);
  });

  it('shows the plan that it asks about', () => {
    const [{ content }] = entriesAfter(codex, call({ kind: 'switch_mode', rawInput: { plan: '# Steps' } }));
    assert.deepEqual(content, [text('# Steps')]);
  });

  it('takes an MCP call for no command, in the request too, and shows its result', () => {
    const mcp = { _meta: { is_mcp_tool_call: true } };
    const asked = [call({ ...mcp, kind: 'execute' }), call({ kind: 'execute', status: 'pending' })];
    assert.equal(entriesAfter(codex, ...asked)[0].tool, 'other');
    const rawOutput = { result: { content: [text('found')] }, error: null };
    assert.deepEqual(entriesAfter(codex, call({ rawOutput }))[0].content, [text('found')]);
  });
});

describe('Gemini’s quirks', () => {
  const shell = (status, words) => {
    const content = [{ type: 'content', content: text(words) }];
    return entriesAfter(gemini, call({ kind: 'execute', title: 'make', status, content }))[0];
  };

  it('takes its mode message for a change of mode, but not a reply that mentions it', () => {
    const eventsOf = (words) => fromUpdate(chunk('agent_message', words), false, gemini);
    assert.deepEqual(eventsOf('[MODE_UPDATE] plan'), [{ type: 'mode', value: 'plan' }]);
    assert.equal(eventsOf('[MODE_UPDATE] plan is a marker')[0].type, 'chunk');
  });

  it('knows leaving plan mode for a change of mode, which no rule approves', () => {
    assert.equal(entriesAfter(gemini, call({ toolCallId: 'exit_plan_mode__1', kind: 'other' }))[0].tool, 'switch_mode');
  });

  it('drops what it replays in the user’s name', () => {
    const texts = ['<session_context>\nThis is the Gemini CLI.', '[Function Response: replace]', 'Fix add'];
    const entries = entriesAfter(gemini, ...texts.map((words) => chunk('user_message', words)));
    assert.equal(entries.map((entry) => entry.text).join(), 'Fix add');
  });

  it('drops the start of a reply that it begins again', () => {
    const entries = entriesAfter(
      gemini,
      chunk('agent_message', 'The an'),
      chunk('agent_thought', '[Retry 1/4] NO_FINISH_REASON.'),
      chunk('agent_thought', '_[Stream interrupted.]_', { retry: true }),
      chunk('agent_message', 'The answer', { retry: true, reset: true }),
    );
    assert.deepEqual(
      entries.map((entry) => entry.text),
      ['', '[Retry 1/4] NO_FINISH_REASON.\n\n_[Stream interrupted.]_\n\n', 'The answer'],
    );
  });

  it('takes a command from its title', () => assert.equal(shell('pending', '(Build it)').command, 'make'));

  for (const [words, ...expected] of [
    ['one     \ntwo  ', 'completed', 'one\ntwo', undefined],
    ['Output: one\nExit Code: 1 is text\nProcess Group PGID: 7', 'completed', 'one\nExit Code: 1 is text', undefined],
    ['Output: (empty)\nBackground PIDs: 8, 9\nProcess Group PGID: 7', 'completed', '', undefined],
    ['Output: broken\nExit Code: 2\nProcess Group PGID: 7', 'failed', 'broken', 2],
    ['Output: half\nSignal: 9\nProcess Group PGID: 7', 'failed', 'half\nSignal: 9', undefined],
    ['Command exited with code: 2', 'failed', 'Command exited with code: 2', 2],
    ['Command was cancelled by user.', 'cancelled', 'Command was cancelled by user.', undefined],
  ]) {
    it(`reads how a command ended from ${JSON.stringify(words)}`, () => {
      const { status, text: output, exitCode, content } = shell('completed', words);
      assert.deepEqual([status, output, exitCode, content], [...expected, []]);
    });
  }
});
