// The Responses API, as Codex uses it. Its model calls tools from JavaScript, through `exec`, but those in a namespace.
const marked = (sign, text) =>
  text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => sign + line);
const patch = (...lines) => ['apply_patch', ['*** Begin Patch', ...lines, '*** End Patch'].join('\n')];

function toolOf(step) {
  if (step.write) return patch(`*** Add File: ${step.write}`, ...marked('+', step.content));
  if (step.edit)
    return patch(`*** Update File: ${step.edit}`, '@@', ...marked('-', step.from), ...marked('+', step.to));
  if (step.read) return ['exec_command', { cmd: `cat ${JSON.stringify(step.read)}` }];
  if (step.shell) return ['exec_command', { cmd: step.shell }];
  return [step.mcp ? `mcp__${step.mcp}__${step.tool}`.replaceAll('-', '_') : step.tool, step.input ?? {}];
}

function callOf(step, id) {
  const [name, argument] = toolOf(step);
  const json = JSON.stringify(argument);
  const { namespace } = step;
  if (namespace) return { type: 'function_call', id: `fc_${id}`, namespace, name, arguments: json };
  return { type: 'custom_tool_call', id: `ctc_${id}`, name: 'exec', input: `text(await tools.${name}(${json}))` };
}

const created = (id) => ({ type: 'response.created', response: { id: `resp_${id}` } });
const output = (phase, item) => ({ type: `response.output_item.${phase}`, output_index: 0, item });
const completed = (id) => ({
  type: 'response.completed',
  response: { id: `resp_${id}`, usage: { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 } },
});

export const openai = {
  path: /\/responses$/,
  sideJob: ({ body }) => body.text?.format?.schema?.properties?.title && { say: '{"title":"Scripted chat"}' },
  async *say(chunks, id) {
    const item = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [] };
    let text = '';
    yield* [created(id), output('added', item)];
    for await (const delta of chunks) {
      text += delta;
      yield { type: 'response.output_text.delta', item_id: item.id, output_index: 0, content_index: 0, delta };
    }
    yield* [output('done', { ...item, content: [{ type: 'output_text', text }] }), completed(id)];
  },
  call: (step, id) => [created(id), output('done', { call_id: `call_${id}`, ...callOf(step, id) }), completed(id)],
};
