import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { writeAndCheck } from '../../docs/api-example.ts';
import { git, readText, root } from '../support/folders.js';
import { verdictOn } from '../support/verdict.js';
import { agent, extension, folder } from './index.context.js';

describe('the API', () => {
  after(() => git(folder, 'checkout', '.'));

  it('runs the example', async () => {
    const permission = { title: 'Edit', kind: 'edit', locations: [{ path: 'README.md' }] };
    agent.script([{ permission, allowed: [{ write: 'README.md', content: '# Projetc\n' }] }, { say: 'Renamed.' }]);
    agent.script([{ say: verdictOn('README.md', ['low', 'A typo']) }]);
    agent.script([{ say: 'I agree.' }]);
    let printed = '';
    const { status, verdict, findings } = await writeAndCheck('Rename it', (text) => (printed += text));
    assert.deepEqual([printed, readText(folder, 'README.md')], ['Renamed.\nA typo: I agree.', '# Projetc\n']);
    assert.deepEqual([status, verdict, findings[0].location.file], ['complete', 'needs-attention', 'README.md']);
    const [first, , last] = agent.received('session/prompt').slice(-3);
    assert.equal(last.sessionId, first.sessionId);
  });

  it('lists agents and models, rescues, and names a wrong option', async () => {
    const parley = await extension.activate();
    assert.ok((await parley.agents()).some(({ id }) => id === 'claude-vertex'));
    const options = [{ value: 'small', name: 'Small' }];
    const model = { id: 'model', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options };
    agent.behave({ configOptions: [model] });
    assert.deepEqual(
      (await parley.models()).map(({ id }) => id),
      ['small'],
    );

    agent.script([{ say: 'It is the cache.' }]);
    const { status, text } = await parley.rescue({ problem: 'Why is it slow?', investigate: true });
    assert.deepEqual([status, text.split('\n')[0]], ['completed', 'It is the cache.']);
    await assert.rejects(parley.review({ focuss: 'x' }), { code: 'config', message: /"focuss"/ });
  });

  it('ships its types', () =>
    assert.equal(readText(extension.extensionPath, 'src/api.d.ts'), readText(root, 'src/api.d.ts')));

  it('is there for key bindings', async () => {
    const result = await vscode.commands.executeCommand('parley.run', { prompt: 'Hello', permissions: 'reject_once' });
    assert.equal(result.text, 'You said: Hello');
  });
});
