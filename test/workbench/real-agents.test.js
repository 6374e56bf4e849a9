import assert from 'node:assert/strict';
import path from 'node:path';
import { readText } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

// Each agent's own words for its options.
const AGENTS = [
  { id: 'claude-vertex', name: 'Vertex', allow: 'Yes', reject: 'No' },
  { id: 'codex', name: 'Codex', allow: 'Yes, proceed', reject: 'No, and tell Codex' },
  { id: 'gemini', name: 'Gemini', allow: 'Allow', reject: 'Reject' },
];

describe('a chat with each real agent', () => {
  const editor = useEditor({ files: { 'readme.txt': 'hello\n' }, git: true });

  for (const { id, name, allow, reject } of AGENTS) {
    it(`${id} streams, and writes on Allow but not on Reject`, async () => {
      const script = editor.model.script(id);
      const [allowed, rejected] = [`${id}-allowed.txt`, `${id}-rejected.txt`];
      await editor.command('Parley: Select Agent');
      await editor.pick(name);
      const chat = await editor.chat();
      await chat.frame.locator('[data-picker="agent"]', { hasText: name }).waitFor();
      const idle = () => chat.frame.locator('main[data-status="idle"]').waitFor({ timeout: 60_000 });

      const rest = Promise.withResolvers();
      script.add({ say: ['The first **half** of it, ', rest.promise, 'and the second.'] });
      await chat.send('Say something');
      await chat.frame.locator('strong', { hasText: 'half' }).waitFor({ timeout: 100_000 });
      assert.doesNotMatch(await chat.text(), /the second/);
      rest.resolve();
      await chat.waitFor('and the second.');
      await idle();

      script.add({ write: path.join(editor.folder, allowed), content: 'written\n' }, { say: 'It is written.' });
      await chat.send('Write a file');
      await editor.quickInput.getByText('Show the Edit').waitFor({ timeout: 60_000 });
      assert.match(await editor.quickInput.innerText(), new RegExp(`${name}.* · `));
      assert.equal(readText(editor.folder, allowed), undefined);
      await editor.pick(allow);
      await chat.waitFor('It is written.');
      assert.equal(readText(editor.folder, allowed), 'written\n');
      await idle();

      script.add({ write: path.join(editor.folder, rejected), content: 'written\n' });
      await chat.send('Write another');
      await editor.pick(reject);
      await until('the third turn to end', async () => (await chat.frame.locator('[data-kind="turn"]').count()) === 3);
      await chat.frame.locator('.tool[data-status="rejected"]').waitFor();
      assert.equal(readText(editor.folder, rejected), undefined);
    });
  }
});
