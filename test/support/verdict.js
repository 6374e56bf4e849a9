/** A reviewer's answer. Each finding is `[severity, title]`, on the first line of `file`. */
export function verdictOn(file, ...findings) {
  const answer = {
    verdict: findings.length > 0 ? 'needs-attention' : 'approve',
    summary: 'Checked.',
    findings: findings.map(([severity, title]) => ({ file, line: 1, severity, title, body: `${title}, in full.` })),
  };
  return `\`\`\`json\n${JSON.stringify(answer)}\n\`\`\``;
}
