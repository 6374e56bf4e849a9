// Entries for the page to show.
export const user = (text, fields) => ({ kind: 'user', text, attachments: [], time: Date.now(), ...fields });
export const message = (text, fields) => ({ kind: 'message', text, ...fields });
export const tool = (title, fields) => ({
  kind: 'tool',
  title,
  tool: 'read',
  status: 'completed',
  locations: [],
  content: [],
  text: '',
  ...fields,
});

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
export const longChat = (length) => times(length, (n) => (n % 2 ? message(`Answer ${n}.`) : user(`Question ${n}.`)));

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';

const REPLY = `## The retry races

Two requests can **both** take the lease in \`src/lease.ts:42\`, because \`take()\` is not atomic. See [the RFC](https://example.com/rfc).

\`\`\`ts
export async function take(key: string): Promise<boolean> {
  // One round trip, so that nobody gets in between.
  return (await store.set(key, 1, { nx: true })) === 'OK';
}
\`\`\`

| Case | Before | After |
| --- | --- | ---: |
| One request | fine | 2 ms |
| Two at once | **both write** | 3 ms |

1. Take the lease
2. Write the state
   - [x] on success
   - [ ] on failure

> Nothing else changes.`;

export const everyKind = [
  user('Why does the retry write twice?', {
    attachments: [
      {
        id: 'a',
        label: 'lease.ts:40-52',
        icon: 'file',
        content: { type: 'link', name: 'lease.ts', uri: 'file:///repo/lease.ts' },
      },
    ],
  }),
  { kind: 'thought', text: '**Tracing the lease**\n\nThe check and the write are two steps.' },
  {
    kind: 'plan',
    text: '',
    items: [
      { text: 'Find the race', status: 'completed' },
      { text: 'Make taking the lease atomic', status: 'in_progress' },
      { text: 'Run the tests', status: 'pending' },
    ],
  },
  tool('Read src/lease.ts', { locations: [{ path: '/repo/src/lease.ts', line: 42 }] }),
  tool('grep "take("', { tool: 'search', content: [{ type: 'text', text: 'src/a.ts:3\nsrc/b.ts:9' }] }),
  message(REPLY),
  tool('Edit src/lease.ts', {
    tool: 'edit',
    decision: 'Allow',
    content: [
      {
        type: 'diff',
        path: '/repo/src/lease.ts',
        oldText: 'a();\nif (!has(key))\n  set(key);\nb();\n',
        newText: 'a();\nsetOnce(key);\nb();\n',
      },
    ],
  }),
  { kind: 'subagent', title: 'Check other callers', text: 'Look for the same race.', status: 'running', canStop: true },
  message('There is one more caller.', { parent: 7 }),
  tool('npm test', {
    tool: 'execute',
    status: 'failed',
    command: 'npm test',
    exitCode: 1,
    cut: true,
    text: '\u001b[32m✓ takes\u001b[0m\n\u001b[1;31m✗ renews\u001b[0m\n',
  }),
  { kind: 'content', content: { type: 'image', mimeType: 'image/png', data: PIXEL } },
  { kind: 'notice', severity: 'warning', title: 'dist/app.js is ignored by git', text: 'Undo cannot restore it.' },
  { kind: 'compaction', status: 'completed', text: 'The lease is atomic now.' },
  {
    kind: 'job',
    jobId: 'job-1',
    title: 'Review by Codex',
    status: 'completed',
    cost: { amount: 0.12, currency: 'USD' },
  },
  {
    kind: 'failure',
    failure: {
      cause: 'rate-limit',
      title: 'Claude is over its rate limit',
      advice: 'Try again later.',
      detail: '429 Too Many Requests',
      remedies: ['retry', 'rescue'],
    },
  },
  {
    kind: 'turn',
    stop: 'max_tokens',
    ms: 83_000,
    tokens: { input: 12_000, output: 400, total: 12_400 },
    cost: { amount: 0.31, currency: 'USD' },
  },
  {
    kind: 'changes',
    changeSetId: 'set-1',
    files: [
      { path: 'src/lease.ts', change: 'modified', added: 1, removed: 2, state: 'open' },
      { path: 'test/lease.test.ts', change: 'added', added: 30, removed: 0, state: 'undone' },
    ],
  },
  tool('Ready to code?', {
    tool: 'switch_mode',
    status: 'waiting',
    content: [{ type: 'text', text: '# Plan\n\nRenew the lease **before** it ends.' }],
  }),
];

export const busyChat = {
  state: {
    status: 'waiting',
    pending: ['Ready to code?'],
    queue: [{ id: 'q', text: 'Then update the docs' }],
    canSteer: true,
    chips: [
      { id: 'c', label: 'lease.ts', icon: 'file' },
      { id: 'd', label: 'trace.png', icon: 'file-media', problem: 'Claude cannot take images.' },
    ],
    tabs: [
      { id: 'one', title: 'Retry writes twice', agentName: 'Claude', status: 'waiting', unread: false },
      { id: 'two', title: 'Update the docs', agentName: 'Codex', status: 'idle', unread: true },
    ],
  },
  meta: {
    context: { used: 170_000, size: 200_000 },
    cost: { amount: 1.2, currency: 'USD' },
    commands: [{ name: 'compact', description: 'Summarise the chat' }],
    options: [
      { id: 'model', name: 'Model', category: 'model', value: 'f', choices: [{ value: 'f', name: 'Fable' }] },
      { id: 'mode', name: 'Mode', category: 'mode', value: 'p', choices: [{ value: 'p', name: 'Plan' }] },
      { id: 'fast', name: 'Fast', category: 'speed', value: false, choices: [] },
    ],
  },
};
