// The Messages API, direct and through Vertex, as Claude uses it.
const usage = { input_tokens: 1000, output_tokens: 50 };
const envelope = (id, { body, url }) => ({
  id: `msg_${id}`,
  type: 'message',
  role: 'assistant',
  model: body.model ?? url.match(/models\/([^:]+)/)?.[1],
  content: [],
  usage,
});

function toolOf(step) {
  if (step.write) return ['Write', { file_path: step.write, content: step.content }];
  if (step.edit) return ['Edit', { file_path: step.edit, old_string: step.from, new_string: step.to }];
  if (step.read) return ['Read', { file_path: step.read }];
  if (step.shell) return ['Bash', { command: step.shell }];
  return [step.mcp ? `mcp__${step.mcp}__${step.tool}` : step.tool, step.input ?? {}];
}

async function* message(start, block, pieces, toDelta, stopReason) {
  yield { type: 'message_start', message: start };
  yield { type: 'content_block_start', index: 0, content_block: block };
  for await (const piece of pieces) yield { type: 'content_block_delta', index: 0, delta: toDelta(piece) };
  yield { type: 'content_block_stop', index: 0 };
  yield { type: 'message_delta', delta: { stop_reason: stopReason }, usage };
  yield { type: 'message_stop' };
}

export const anthropic = {
  path: /rawPredict|\/messages/i,
  sideJob(request) {
    if (/count.tokens/.test(request.url)) return { json: { input_tokens: usage.input_tokens } };
    if (!request.body.stream) {
      return { json: { ...envelope(0, request), content: [{ type: 'text', text: 'Yes.' }], stop_reason: 'end_turn' } };
    }
    return request.body.tools?.length ? undefined : { say: '{"title":"Scripted chat"}' };
  },
  say: (chunks, id, request) =>
    message(
      envelope(id, request),
      { type: 'text', text: '' },
      chunks,
      (text) => ({ type: 'text_delta', text }),
      'end_turn',
    ),
  call(step, id, request) {
    const [name, input] = toolOf(step);
    const block = { type: 'tool_use', id: `toolu_${id}`, name, input: {} };
    const toDelta = (value) => ({ type: 'input_json_delta', partial_json: JSON.stringify(value) });
    return message(envelope(id, request), block, [input], toDelta, 'tool_use');
  },
};
