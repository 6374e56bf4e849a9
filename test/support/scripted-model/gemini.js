// The Gemini API, as Gemini CLI uses it.
const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 };
const candidate = (part, finishReason) => ({
  candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
  usageMetadata,
});
// Answers both the model router and the check on who speaks next.
const VERDICT = { complexity_score: 1, complexity_reasoning: 'Scripted', next_speaker: 'user', reasoning: 'Scripted' };

function toolOf(step) {
  if (step.write) return ['write_file', { file_path: step.write, content: step.content }];
  if (step.edit)
    return ['replace', { file_path: step.edit, instruction: 'Edit', old_string: step.from, new_string: step.to }];
  if (step.read) return ['read_file', { file_path: step.read }];
  if (step.shell) return ['run_shell_command', { command: step.shell }];
  return [step.mcp ? `mcp_${step.mcp}_${step.tool}` : step.tool, step.input ?? {}];
}

export const gemini = {
  path: /:(streamGenerateContent|generateContent|countTokens)/,
  sideJob({ url }) {
    if (url.includes(':countTokens')) return { json: { totalTokens: usageMetadata.promptTokenCount } };
    return url.includes(':generateContent')
      ? { json: candidate({ text: JSON.stringify(VERDICT) }, 'STOP') }
      : undefined;
  },
  async *say(chunks) {
    for await (const text of chunks) yield candidate({ text });
    yield candidate({ text: '' }, 'STOP');
  },
  call(step) {
    const [name, args] = toolOf(step);
    return [candidate({ functionCall: { name, args }, thoughtSignature: btoa('scripted') }, 'STOP')];
  },
};
