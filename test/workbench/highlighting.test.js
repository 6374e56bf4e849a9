import assert from 'node:assert/strict';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

describe('code in a chat', () => {
  const editor = useEditor({ settings: { 'workbench.colorTheme': 'Monokai' } });

  it("takes the colours of the editor's theme, and follows a change of theme", async () => {
    // Parley has neither theme built in.
    editor.agent.script([{ say: '```ruby\nputs "hello"\n```' }]);
    await editor.command('Parley: Open Chat');
    const chat = await editor.chat();
    await chat.send('Greet me');
    const colourIs = (expected) =>
      until(`the string to be ${expected}`, async () => {
        const string = chat.frame.locator('.code span', { hasText: 'hello' });
        assert.equal(await string.evaluate((span) => getComputedStyle(span).color), expected);
        return true;
      });
    await colourIs('rgb(230, 219, 116)');
    await editor.set({ 'workbench.colorTheme': 'Solarized Light' });
    await colourIs('rgb(42, 161, 152)');
  });
});
