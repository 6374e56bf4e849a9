import assert from 'node:assert/strict';
import axe from 'axe-core';
import { busyChat, everyKind, longChat, message, times, tool } from './entries.js';
import { eventually, openPage } from './stand-in-host.js';

const paragraphs = (length, word = 'Paragraph') => times(length, (n) => `${word} ${n}.\n\n`).join('');
const topOf = async (host, text) => Math.round((await host.scroller.getByText(text).boundingBox()).y);
const selected = (host) => host.page.evaluate(() => getSelection().toString());

/** The current match's line, once the match can be seen. */
const currentMatch = (host) =>
  host.page.evaluate(() => {
    const [range] = CSS.highlights.get('current-match');
    const { x, y, height } = range.getBoundingClientRect();
    const seen = document.elementFromPoint(x + 1, y + height / 2).contains(range.startContainer);
    return seen && range.startContainer.data.slice(range.startOffset).split('\n')[0];
  });

export function readingSuite() {
  it('follows a stream until the reader scrolls up 5 px, and again from the button', async () => {
    const host = await openPage([message(paragraphs(60))]);
    await host.append(paragraphs(40, 'More'));
    await host.inView('More 39.');
    await host.scroller.evaluate((scroller) => scroller.scrollBy(0, -5));
    const before = await topOf(host, 'More 39.');
    for (const word of ['Later', 'Last']) await host.append(paragraphs(40, word));
    assert.equal(await topOf(host, 'More 39.'), before);
    await host.button('Scroll to End').click();
    await host.append(paragraphs(40, 'Final'));
    await host.inView('Final 39.');
  });

  it('goes on following while the user types, deletes and replaces a draft', async () => {
    const host = await openPage([message(paragraphs(60))]);
    const keys = [['a'], ['Backspace'], ['a', 'Shift+Enter', 'b', 'Shift+Enter', 'c'], ['ControlOrMeta+a', 'd']];
    for (const [n, pressed] of keys.entries()) {
      for (const key of pressed) await host.box.press(key);
      await host.append(paragraphs(40, `More${n}`));
      await host.inView(`More${n} 39.`);
    }
  });

  it('moves what is in view by just what was scrolled, while earlier pages are drawn and loaded', async () => {
    const host = await openPage([...longChat(300), message(paragraphs(120)), ...longChat(20)]);
    await host.box.press('PageUp');
    const jumps = await host.scroller.evaluate(async (scroller) => {
      const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const seen = new Set();
      while (scroller.scrollTop > 520) {
        const shown = [...scroller.querySelectorAll('p')].find((line) => line.getBoundingClientRect().top > 0);
        const before = shown.getBoundingClientRect().top;
        scroller.scrollBy(0, -520);
        await frame();
        await frame();
        const off = shown.getBoundingClientRect().top - before - 520;
        if (Math.abs(off) > 1) seen.add(`${shown.textContent} is off by ${off}`);
      }
      return [...seen];
    });
    assert.deepEqual(jumps, []);
  });

  it('takes only the tail of a flood, fetches the rest on demand, and says when the reader must not be moved', async () => {
    const host = await openPage(longChat(10));
    host.thread.entries = longChat(1000);
    await host.post({ ...host.snapshot(), type: 'tail' });
    await host.add(message('After the flood.'));
    await host.inView('After the flood.');
    await host.scroller.press('Home');
    await host.expect({ type: 'reading', reading: true });
    await host.inView('Question 0.');
    await host.button('Scroll to End').click();
    await host.expect({ type: 'reading', reading: false });
  });

  it('keeps a selection in text that is still growing, and in code that gets its colours', async () => {
    const host = await openPage([message('Keep these words')]);
    const select = (selector, from, to) =>
      host.page
        .locator(selector)
        .evaluate(
          ({ firstChild }, ends) => getSelection().setBaseAndExtent(firstChild, ends[0], firstChild, ends[1]),
          [from, to],
        );
    await select('.markdown p', 5, 10);
    await host.append(' and **more**');
    assert.equal(await selected(host), 'these');

    const { promise, resolve } = Promise.withResolvers();
    host.answers.needPalette = () => promise;
    await host.append('\n\n```ts\nconst answer = 42;');
    await select('.code pre', 2, 12);
    resolve({ type: 'palette', theme: '', palette: { number: { color: 'green' } } });
    await host.page.locator('.code span').first().waitFor();
    await host.append(`\n\`\`\`\n\n${paragraphs(200)}`);
    assert.equal(await selected(host), 'nst answer');
  });

  it('copies all that a selection spans, drawn or not', async () => {
    const code = times(100, (n) => `  line ${n}`).join('\n');
    const host = await openPage([...longChat(500), message(`${paragraphs(300)}\`\`\`\n${code}\n\`\`\``)]);
    await host.scroller.evaluate((scroller) => getSelection().selectAllChildren(scroller));
    await eventually(async () =>
      assert.equal(await host.page.locator('.earlier').evaluate(({ offsetHeight }) => offsetHeight), 0),
    );
    await host.page.evaluate(() => document.execCommand('copy'));
    const copied = await selected(host);
    assert.equal(copied.match(/Question|Answer/g).length, 500);
    assert.ok(copied.includes(paragraphs(300).trim()) && copied.includes(code));

    await host.box.click();
    await eventually(async () => assert.ok((await host.page.locator('*').count()) < 500));
  });

  it('comes back from being hidden with its draft, place and folds', async () => {
    const entries = longChat(600).with(301, { kind: 'thought', text: 'Gist\n\nA folded thought.' });
    const host = await openPage(entries);
    await host.post({ type: 'find' });
    await host.page.keyboard.type('Question 300.');
    await host.inView('Question 300.');
    await host.page.keyboard.press('Escape');
    await host.button(/Thought/).click();
    await eventually(() =>
      host.page.evaluate(() => JSON.parse(sessionStorage.getItem(location.search)).chats.one.place.at),
    );
    const before = await topOf(host, 'A folded thought.');
    await host.box.pressSequentially('half a thought');

    await host.reload();
    await eventually(async () => assert.equal(await topOf(host, 'A folded thought.'), before));
    assert.equal(await host.box.inputValue(), 'half a thought');
  });

  it('finds text that is folded, off the screen or not loaded yet', async () => {
    const output = times(500, (n) => (n === 250 ? '\u001b[31mneedle in output\u001b[0m' : `line ${n}`)).join('\n');
    const host = await openPage([
      { kind: 'subagent', title: 'Helper', text: '', status: 'completed', canStop: false },
      { kind: 'thought', text: 'First line\n\nNeedle in a thought', parent: 0 },
      ...times(60, (n) => tool(`Call ${n}`, { text: n === 50 ? output : '' })),
      message(
        `${paragraphs(200)}**Nee**dle in [prose](https://needle.test)\n\n${paragraphs(200)}\`\`\`\n${' '.repeat(200)}needle in code\n\`\`\``,
      ),
      ...longChat(1000),
    ]);
    await host.box.press('ControlOrMeta+f');
    await host.expect({ type: 'focus', focused: false });
    await host.page.keyboard.type('needle');
    for (const [index, line] of ['needle in code', 'Nee', 'needle in output', 'Needle in a thought'].entries()) {
      await host.page
        .getByRole('search')
        .getByText(`${4 - index} of 4`)
        .waitFor();
      await eventually(async () => assert.equal(await currentMatch(host), line));
      await host.page.keyboard.press('Shift+Enter');
    }
    await host.add(message('A new needle'));
    await host.page.getByRole('search').getByText('4 of 5').waitFor();
    await host.page.keyboard.press('Escape');
    await host.expect({ type: 'focus', focused: true });
  });

  it('speaks a message to a screen reader once, when it is finished', async () => {
    const host = await openPage([message('Old news.')], { state: { status: 'idle' } });
    await host.page.evaluate(() => document.body.classList.add('vscode-using-screen-reader'));
    const spoken = () => host.page.locator('[aria-live] p').allTextContents();
    await host.setState({ status: 'running' });
    await host.add(message('It **is'));
    await host.append(' done**.');
    assert.deepEqual(await spoken(), []);
    await host.add({ kind: 'turn', stop: 'end_turn', ms: 1 });
    await host.setState({ status: 'idle' });
    assert.deepEqual(await spoken(), ['It is done.\n Finished.']);
  });

  it('fits 250 px, has no axe violations and animates nothing', async () => {
    const host = await openPage(everyKind, busyChat);
    await host.page.setViewportSize({ width: 250, height: 3200 });
    await host.button(/npm test/).click();
    await host.post({ type: 'find' });
    await host.box.fill('/');
    await host.page.evaluate(axe.source);
    const report = await host.page.evaluate(async () => ({
      violations: (await window.axe.run({ preload: false })).violations.map(
        ({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join()}`,
      ),
      overflowing: [...document.querySelectorAll('body, .column, .card, .box')]
        .filter((box) => box.scrollWidth > box.clientWidth + 1)
        .map(({ className }) => className),
      animations: document.getAnimations().length,
    }));
    assert.deepEqual(report, { violations: [], overflowing: [], animations: 0 });
  });
}
