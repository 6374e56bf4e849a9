import assert from 'node:assert/strict';
import { busyChat, tool, user } from './entries.js';
import { eventually, openPage } from './stand-in-host.js';

export function composerSuite() {
  it('sends on Enter, but not on Shift+Enter or the Enter of an input method', async () => {
    const host = await openPage([], { state: { status: 'starting' } });
    await host.page.keyboard.type('one');
    await host.page.keyboard.press('Shift+Enter');
    const browser = await host.page.context().newCDPSession(host.page);
    await browser.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
    await host.box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await browser.send('Input.insertText', { text: '日本' });
    await host.box.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    await host.page.keyboard.press('Enter');
    await host.expect({ type: 'draft', chatId: 'one', text: '' });
    assert.deepEqual(host.all('send'), [{ type: 'send', text: 'one\n日本' }]);
    assert.equal(await host.box.inputValue(), '');

    await host.page.keyboard.type('/re');
    await host.page.getByRole('option').first().waitFor();
    await host.box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    assert.equal(await host.box.inputValue(), '/re', 'no completion is chosen');
  });

  it('gives a message back while the host does not answer, and takes it again if that was only slow', async () => {
    const host = await openPage([], { answers: { send: () => undefined } });
    await host.box.fill('unheard');
    await host.box.press('Enter');
    await host.page.getByText('Parley does not answer').waitFor();
    assert.equal(await host.box.inputValue(), 'unheard');
    await host.post({ type: 'received' });
    assert.equal(await host.box.inputValue(), '');
  });

  it('queues, steers and stops during a turn', async () => {
    const host = await openPage([], { state: { status: 'running', canSteer: true } });
    await host.box.fill('later');
    await host.box.press('Enter');
    await host.expect({ type: 'send', text: 'later' });
    await host.box.fill('now');
    await host.box.press('ControlOrMeta+Enter');
    await host.expect({ type: 'send', text: 'now', steer: true });
    await host.button('Stop').click();
    await host.expect({ type: 'stop' });
  });

  it('offers Stop for as long as a command outlives its turn', async () => {
    const host = await openPage([tool('npm start', { status: 'running', background: true })]);
    await host.button('Stop Background Work').click();
    await host.expect({ type: 'stop' });
    await host.patch({ op: 'set', at: 0, fields: { status: 'cancelled' } });
    await host.button('Stop Background Work').waitFor({ state: 'detached' });
  });

  it('reports the first letter of a draft at once, and keeps each draft with its chat', async () => {
    const host = await openPage();
    await host.page.keyboard.type('for one');
    await host.post({ ...host.snapshot(), chatId: 'two', draft: 'for two' });
    assert.equal(await host.box.inputValue(), 'for two');
    await host.expect({ type: 'draft', chatId: 'one', text: 'for one' });
    assert.equal(host.all('draft')[0].text, 'f');
    await host.post({ type: 'compose', text: 'and more' });
    await host.expect({ type: 'draft', chatId: 'two', text: 'for two and more' });
  });

  it('completes commands and mentions by keyboard', async () => {
    const mention = ({ query }) => ({
      type: 'mentions',
      query,
      mentions: ['a.ts', 'b.ts']
        .filter((name) => name.startsWith(query))
        .map((name) => ({ key: `file ${name}`, label: name, description: 'src', icon: 'file' })),
    });
    const host = await openPage([], { meta: busyChat.meta, answers: { mention } });
    const { keyboard } = host.page;
    const options = () => host.page.locator('[role=option] .name').allInnerTexts();
    await keyboard.type('/');
    assert.deepEqual(await options(), ['/review', '/adversarial-review', '/rescue', '/compact']);
    await keyboard.press('ArrowUp');
    await keyboard.press('Tab');
    await keyboard.type('@');
    await eventually(async () => assert.deepEqual(await options(), ['a.ts', 'b.ts']));

    // Enter takes the first of what was typed, not of the list that is still on show.
    const { promise, resolve } = Promise.withResolvers();
    host.answers.mention = (request) => promise.then(() => mention(request));
    await keyboard.type('b');
    await keyboard.press('Enter');
    resolve();
    await host.expect({ type: 'attach', key: 'file b.ts' });
    assert.equal(await host.box.inputValue(), '/compact b.ts ');

    await host.box.fill('/review');
    await keyboard.press('Enter');
    await host.expect({ type: 'send', text: '/review' });
  });

  it('recalls earlier prompts, but never over a draft', async () => {
    const host = await openPage([user('first'), user('second')]);
    const after = async (key) => (await host.box.press(key), host.box.inputValue());
    assert.deepEqual(
      [await after('ArrowUp'), await after('ArrowUp'), await after('ArrowUp')],
      ['second', 'first', 'elsewhere'],
    );
    assert.deepEqual([await after('ArrowUp'), await after('ArrowDown')], ['elsewhere', 'first']);
    assert.deepEqual([await after('ArrowDown'), await after('ArrowDown')], ['second', '']);
    await host.box.fill('mine');
    assert.equal(await after('ArrowUp'), 'mine');
  });

  it('attaches pasted and dropped files, and refuses one that is too big', async () => {
    const host = await openPage();
    await host.box.evaluate((box) => {
      const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
      clipboardData.items.add(new File(['hi'], 'a.png', { type: 'image/png' }));
      clipboardData.items.add(new File([new Uint8Array(21 << 20)], 'big.bin'));
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      dataTransfer.setData('text/uri-list', 'file:///a\r\nfile:///b');
      box.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    });
    await host.expect({ type: 'attachData', name: 'a.png', mimeType: 'image/png', data: 'aGk=' });
    await host.expect({ type: 'attachUris', uris: ['file:///a', 'file:///b'] });
    await host.page.getByText('big.bin is over 20 MB').waitFor();
  });
}
