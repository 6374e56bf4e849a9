// The demo's agent. Its words are fixed; the file that it reads, the check that it runs and its edit are real.
import path from 'node:path';
import { serve } from '../support/fake-agent/serve.js';
import { readText } from '../support/folders.js';
import { BUG, CART, FIX } from './sample.js';

const TASKS = ['Read the cart', 'Run the checks', 'Fix the coupon', 'Run the checks again'];
const OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];
const FENCE = '```';
const FINDING = {
  severity: 'high',
  title: 'A percentage is used as a fraction',
  body: 'A coupon of `{ percent: 10 }` multiplies the sum by `1 - 10`, so the total is negative. Divide by 100.',
  suggestion: FIX,
};
let calls = 0;

const slowly = (action, text) => text.split(/(?<=\s)/).flatMap((word) => [{ [action]: word }, { pause: 15 }]);
const say = (text) => slowly('say', text);
const update = (sessionUpdate, fields) => ({ update: { sessionUpdate, ...fields } });

function plan(done) {
  const statusOf = (index) => (index < done ? 'completed' : index === done ? 'in_progress' : 'pending');
  return update('plan', {
    entries: TASKS.map((content, index) => ({ content, priority: 'medium', status: statusOf(index) })),
  });
}

function read(file) {
  const toolCallId = `call-${process.pid}-${++calls}`;
  return [
    update('tool_call', {
      toolCallId,
      kind: 'read',
      title: `Read ${CART}`,
      status: 'in_progress',
      locations: [{ path: file }],
    }),
    { pause: 300 },
    update('tool_call_update', { toolCallId, status: 'completed' }),
  ];
}

function runChecks() {
  const toolCallId = `call-${process.pid}-${++calls}`;
  const terminal = { terminalId: '$terminal.terminalId' };
  const content = [{ type: 'terminal', ...terminal }];
  return [
    { request: 'terminal/create', params: { command: 'node', args: ['check.js'], cwd: '$cwd' }, as: 'terminal' },
    update('tool_call', { toolCallId, kind: 'execute', title: 'node check.js', status: 'in_progress', content }),
    { request: 'terminal/wait_for_exit', params: terminal, as: 'exit' },
    ({ answers }) =>
      update('tool_call_update', { toolCallId, status: answers.exit?.exitCode === 0 ? 'completed' : 'failed' }),
    { request: 'terminal/release', params: terminal },
  ];
}

function fix(file, oldText, line) {
  const newText = oldText.replace(BUG, FIX);
  const summary = `The coupon in [${CART}:${line}](${CART}#L${line}) now counts in **percent**:

${FENCE}js
${FIX.trim()}
${FENCE}

| Cart | Coupon | Before | After |
| --- | --- | ---: | ---: |
| 3000 | none | 3000 | 3000 |
| 3000 | 10% | -27000 | 2700 |

*Parley: Undo Last Turn* brings the bug back.`;
  return [
    slowly('think', 'A negative total means that the factor is below zero, so the percentage is never divided by 100.'),
    say('I am a **scripted demo**, so whatever you ask, I look at the cart.\n\n'),
    plan(0),
    read(file),
    plan(1),
    say('Now the checks.\n\n'),
    runChecks(),
    plan(2),
    say(
      'One fails; click the command for its output. The coupon is a percentage, but the code treats it as a fraction. One line fixes it.\n\n',
    ),
    {
      permission: {
        kind: 'edit',
        title: `Edit ${CART}`,
        locations: [{ path: file, line }],
        content: [{ type: 'diff', path: file, oldText, newText }],
      },
      options: OPTIONS,
      allowed: [
        { request: 'fs/write_text_file', params: { path: file, content: newText } },
        plan(3),
        say('Saved. Once more:\n\n'),
        runChecks(),
        plan(4),
        say(summary),
      ].flat(),
      rejected: say('Rejected, so the file is as you left it. Send another message to be asked again.'),
    },
  ].flat();
}

function review(file, line) {
  const findings = line ? [{ file: CART, line, endLine: line, ...FINDING }] : [];
  const summary = line
    ? 'Scripted demo: any coupon makes the total negative.'
    : 'Scripted demo: the one bug that I know is gone.';
  const answer = { verdict: line ? 'needs-attention' : 'approve', summary, findings };
  return [
    ...read(file),
    ...say(`${summary}\n\n`),
    { say: `${FENCE}json\n${JSON.stringify(answer, null, 2)}\n${FENCE}` },
  ];
}

await serve({ name: 'Demo Agent (scripted)', folder: process.argv[2] }, (prompt, blocks, { cwd }) => {
  const file = path.join(cwd, CART);
  const cart = readText(file) ?? '';
  const line = cart.split(/\r?\n/).indexOf(BUG) + 1;
  if (prompt.includes('"findings"')) return review(file, line);
  if (line) return fix(file, cart, line);
  return say('The one bug that my script knows is gone. Run *Parley: Undo Last Turn* to bring it back.');
});
