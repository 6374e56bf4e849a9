import assert from 'node:assert/strict';
import fc from 'fast-check';
import { busyChat, everyKind, longChat, message, times, tool, user } from './entries.js';
import { cutsOf, documents, fractions } from './markdown-samples.js';
import { eventually, openPage } from './stand-in-host.js';

export function transcriptSuite() {
  it('takes the remedies off a failure once the chat has moved on', async () => {
    const host = await openPage([{ kind: 'failure', failure: { cause: 'other', title: 'No', remedies: ['retry'] } }]);
    await host.button('Try Again').waitFor();
    await host.patch({ op: 'add', entry: user('Once more') });
    await host.button('Try Again').waitFor({ state: 'detached' });
  });

  it('draws any chunking of Markdown as it draws the whole', async () => {
    const host = await openPage();
    await host.page.setViewportSize({ width: 360, height: 6000 });
    const samples = fc.sample(fc.tuple(documents, fractions), { seed: 1, numRuns: 25 });
    const cases = samples.map(([text, places]) => ({ text, cuts: cutsOf(text, places) }));
    const drawn = await host.page.evaluate(async (all) => {
      let seq = 0;
      const patch = async (...patches) =>
        dispatchEvent(new MessageEvent('message', { data: { type: 'patches', seq: ++seq, patches } }));
      const draw = async (text, cuts) => {
        await patch({ op: 'truncate', length: 0 });
        await patch({ op: 'add', entry: { kind: 'message', text: text.slice(0, cuts[0]) } });
        for (const [n, cut] of cuts.entries()) await patch({ op: 'append', at: 0, text: text.slice(cut, cuts[n + 1]) });
        return document.querySelector('.markdown').innerHTML;
      };
      const pairs = [];
      for (const { text, cuts } of all) pairs.push([await draw(text, cuts), await draw(text, [text.length])]);
      return pairs;
    }, cases);
    for (const [streamed, whole] of drawn) assert.equal(streamed, whole);
    assert.ok(drawn.some(([html]) => html.includes('<table>')));
  });

  it('keeps markup, remote images and unsafe links inert', async () => {
    const text =
      '<img src="https://remote.test/a.png"> ![pic](https://remote.test/b.png) [run](command:x) [js](javascript:x())';
    const host = await openPage([user(text), message(text), tool(text, { status: 'running', text })]);
    assert.equal(await host.scroller.locator('img, script, [href]').count(), 0);
    assert.match(await host.page.locator('.markdown').innerText(), /^<img src=.*pic run js/);
    const links = await host.page.getByRole('link').evaluateAll((all) => all.map(({ title }) => title));
    assert.ok(links.length > 0 && links.every((href) => href.startsWith('https://')));
  });

  it('tells the host what was asked of each kind of entry', async () => {
    const host = await openPage(everyKind, busyChat);
    await host.page.setViewportSize({ width: 360, height: 2200 });
    const press = async (control, expected) => {
      await control.press('Enter');
      await host.expect(expected);
    };
    await press(host.page.getByRole('link', { name: 'src/lease.ts:42' }), {
      type: 'openLink',
      href: 'src/lease.ts:42',
    });
    const code = /```ts\n([^]*)\n```/.exec(everyKind[5].text)[1];
    await press(host.button('Copy'), { type: 'copy', text: code });
    await press(host.button('Insert at Cursor'), { type: 'insertCode', text: code });
    await press(host.button('Copy as Markdown').nth(1), { type: 'copy', text: everyKind[5].text });
    await host.button('1 read, 1 search').press('Enter');
    await press(host.button('Open src/lease.ts:42'), { type: 'openLocation', path: '/repo/src/lease.ts', line: 42 });
    await press(host.button(/^src.lease.ts \+1/), { type: 'openDiff', at: 6, path: '/repo/src/lease.ts' });
    await press(host.button('Stop Subagent'), { type: 'stopSubagent', at: 7 });
    await host.button(/npm test exit 1/).press('Enter');
    await press(host.button('Open the Whole Output'), { type: 'openOutput', at: 9 });
    await press(host.button(/Review by Codex/), { type: 'openJob', jobId: 'job-1' });
    await press(host.button('Try Again'), { type: 'remedy', remedy: 'retry' });
    await press(host.button('Undo'), { type: 'changes', at: 16, action: 'undo' });
    await press(host.button('Redo test/lease.test.ts'), {
      type: 'changes',
      at: 16,
      action: 'redo',
      path: 'test/lease.test.ts',
    });
    await press(host.button('Answer the Plan…'), {
      type: 'answer',
      at: everyKind.findIndex((entry) => entry.tool === 'switch_mode'),
    });
    await press(host.button('Send Now'), { type: 'queued', id: 'q', action: 'sendNow' });
    await press(host.button('Remove trace.png'), { type: 'detach', id: 'd' });
    await press(host.button('Model: Fable'), { type: 'pickOption', id: 'model' });
    await press(host.button(/^Unread/), { type: 'showChat', chatId: 'two' });
    assert.equal(await host.page.locator('[data-at="7"] [data-at="8"]').innerText(), 'There is one more caller.');

    await host.setState({ status: 'idle' });
    await press(host.button('Restore Files to Before This Message'), { type: 'restore', at: 0 });
    await host.button('Edit and Run Again').press('Enter');
    await host.expect({ type: 'focus', focused: false });
    await host.page.keyboard.type(' Why?');
    await press(host.page.getByLabel('Edited message'), { type: 'rerun', at: 0, text: `${everyKind[0].text} Why?` });
  });

  it('folds a run of tool calls, but not one that needs an answer', async () => {
    const host = await openPage([
      tool('First'),
      tool('Second', { status: 'failed' }),
      tool('Third', { status: 'waiting' }),
    ]);
    assert.deepEqual(await host.page.locator('.run .title').allInnerTexts(), ['3 reads', 'Third']);
    await host.button(/3 reads 1 failed/).click();
    assert.deepEqual(await host.page.locator('.tool .title').allInnerTexts(), ['First', 'Second', 'Third']);
  });

  it("colours code in the editor's theme, and again when that changes", async () => {
    const needPalette = ({ theme }) => ({
      type: 'palette',
      theme,
      palette: { comment: { color: theme || '#ff0000' } },
    });
    const comment = `/*\n${'still a comment\n'.repeat(40)}the end */`;
    const host = await openPage([message(`\`\`\`ts\n${comment}\n\`\`\``)], { answers: { needPalette } });
    const colour = () => host.page.getByText('the end').evaluate((span) => getComputedStyle(span).color);
    await eventually(async () => assert.equal(await colour(), 'rgb(255, 0, 0)'));
    await host.page.evaluate(() => (document.body.dataset.vscodeThemeId = '#0000ff'));
    await eventually(async () => assert.equal(await colour(), 'rgb(0, 0, 255)'));
  });

  it('colours a diff by its file’s name, and keeps its lines', async () => {
    const diff = { type: 'diff', path: '/repo/a.py', oldText: 'x = 1\n\n# old\n', newText: 'x = 1\n\ny = "new"\n' };
    const host = await openPage([tool('Edit a.py', { tool: 'edit', content: [diff] })]);
    await host.page.locator('ins span', { hasText: '"new"' }).waitFor();
    assert.deepEqual(await host.page.locator('.diff-line').allTextContents(), ['x = 1', '', '# old', 'y = "new"']);
  });

  it('shows an entry that it cannot draw as text, and goes on', async () => {
    const host = await openPage([
      message(`${'> '.repeat(1500)}deep`),
      { kind: 'changes', files: null },
      message('After'),
    ]);
    await host.inView('After');
    await host.inView('"files":null');
  });

  it('asks for a snapshot when it has missed a patch', async () => {
    const host = await openPage([message('One')]);
    host.thread.entries[0] = message('One two');
    host.seq++;
    await host.append(' three');
    await host.inView('One two three');
    assert.equal(host.all('ready').length, 2);
  });

  it('draws little of something huge, at either end', async () => {
    const host = await openPage();
    const rows = (length, row) => times(length, (n) => `${row(n)}\n`).join('');
    const huge = [
      [`| a |\n|-|\n${rows(1000, (n) => `| row ${n}. |`)}`, 'row 0.', 'row 999.'],
      [rows(5000, (n) => `1. item ${n}.`), 'item 0.', 'item 4999.'],
      [`\`\`\`\n${rows(20_000, (n) => `line ${n}.`)}`, 'line 0.', 'line 19999.'],
      [`Start ${'word '.repeat(200_000)}finish`, 'Start', 'finish'],
    ];
    for (const [text, first, last] of huge) {
      await host.patch({ op: 'truncate', length: 0 });
      await host.add(message(text));
      await host.inView(last);
      assert.ok((await host.scroller.innerText()).length < 40_000);
      assert.ok((await host.page.locator('*').count()) < 1200);
      if (first === 'item 0.')
        assert.equal(
          await host.page
            .locator('ol')
            .last()
            .evaluate((list) => list.start + list.children.length),
          5001,
        );
      await host.scroller.evaluate((scroller) => scroller.scrollTo(0, 0));
      await host.inView(first);
    }
  });

  it('reaches the start of a 5,000-entry chat by scrolling', async () => {
    const host = await openPage(longChat(5000));
    await host.inView('Answer 4999.');
    assert.equal(host.all('earlier').length, 0);
    await host.scroller.press('Home');
    await host.inView('Question 0.');
    assert.ok((await host.page.locator('.entry').count()) < 100);
  });

  it('leads a new user to set-up, and shows a slow start with a way out', async () => {
    const startFailure = { cause: 'missing', title: 'Claude is not installed', remedies: ['install'] };
    const host = await openPage([], { state: { startFailure } });
    await host.button('Install Agent').click();
    await host.expect({ type: 'remedy', remedy: 'install' });
    await host.setState({
      startFailure: null,
      status: 'starting',
      stage: { label: 'Starting Claude', since: Date.now() - 61_000 },
    });
    await host.inView(/Starting Claude 1 min \d+ s/);
    await host.button('Cancel').click();
    await host.expect({ type: 'stop' });
    await host.setState({ readOnly: true });
    assert.equal(await host.box.count(), 0);
  });
}
