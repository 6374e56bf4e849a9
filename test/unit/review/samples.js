// Findings, reports and replies for tests, with only what a test cares about spelled out.
let serial = 0;

export const claim = (fields) => ({
  file: 'cart.js',
  line: 2,
  endLine: 2,
  severity: 'high',
  title: 'The loop reads past the last item',
  body: 'With one item, `items[1]` is undefined and `total` throws.',
  ...fields,
});

export const finding = ({ file = 'cart.js', line = 2, endLine = line, ...fields } = {}) => {
  const { severity, title, body } = claim();
  const location = { file, line, endLine };
  return { id: `f${++serial}`, severity, title, body, location, agent: 'Ada', opinions: [], state: 'open', ...fields };
};

export const report = (fields) => ({
  id: 'r1',
  series: 'working-tree',
  title: 'Working tree',
  root: '/project',
  checkedOut: true,
  startedAt: 0,
  status: 'complete',
  verdict: 'needs-attention',
  agents: ['Ada'],
  passes: [{ agent: 'Ada', files: ['cart.js'], approved: false, summary: 'One defect.' }],
  findings: [],
  reviewed: ['cart.js'],
  skipped: [],
  notes: [],
  sources: [],
  ...fields,
});

export const block = (value) => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

export const reply = (findings = [], fields = {}) => {
  const verdict = findings.length > 0 ? 'needs-attention' : 'approve';
  return `I read the change.\n\n${block({ verdict, summary: 'A summary.', findings, ...fields })}`;
};
