// The built chat page in a browser, with this file in the place of the extension host. No socket is opened.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import darkPlus from '@shikijs/themes/dark-plus';
import { chromium } from 'playwright-core';
import { build } from '../../../esbuild.mjs';
import { paletteOf } from '../../../src/editor/page/palette.ts';
import { applyPatch } from '../../../src/model/patch.ts';
import { emptyThread } from '../../../src/model/thread.ts';
import { root, tempFolder } from '../../support/folders.js';
import { chromiumPath } from '../../support/programs.js';
import { until } from '../../support/until.js';

const ORIGIN = 'https://page.test';
const WINDOW = 200;

const STATE = {
  agentName: 'Claude',
  billing: 'Claude subscription',
  status: 'idle',
  stage: null,
  quietSince: null,
  startFailure: null,
  pending: [],
  queue: [],
  canSteer: false,
  chips: [],
  following: false,
  readOnly: false,
  tabs: [],
};

let started;

async function start() {
  const dist = tempFolder();
  const [browser] = await Promise.all([chromium.launch({ executablePath: chromiumPath() }), build(dist, 'browser')]);
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  page.setDefaultTimeout(20_000);
  const current = { host: undefined };
  const html = fs
    .readFileSync(path.join(root, 'media/chat.html'), 'utf8')
    .replaceAll('{{nonce}}', 'nonce')
    .replaceAll(/\{\{(source|dist)\}\}/g, ORIGIN)
    .replace('</head>', '<link rel="stylesheet" href="theme.css" /></head>');
  await page.route('**/*', (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin !== ORIGIN) return (current.host.problems.push(`requested ${origin}`), route.abort());
    if (pathname === '/') return route.fulfill({ contentType: 'text/html', body: html });
    return route.fulfill({ path: path.join(pathname === '/theme.css' ? import.meta.dirname : dist, pathname) });
  });
  await page.exposeFunction('toHost', (message) => current.host.receive(message));
  await page.addInitScript(() => {
    window.acquireVsCodeApi = () => ({
      postMessage: window.toHost,
      getState: () => JSON.parse(sessionStorage.getItem(location.search)),
      setState: (state) => sessionStorage.setItem(location.search, JSON.stringify(state)),
    });
  });
  page.on('pageerror', (error) => current.host.problems.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && current.host.problems.push(message.text()));
  return { browser, page, current };
}

export async function closeBrowser() {
  await (await started)?.browser.close();
  started = undefined;
}

/** Loads a fresh page that shows `entries`. */
export async function openPage(entries = [], { state = {}, meta = {}, draft = '', answers = {} } = {}) {
  const { page, current } = await (started ??= start());
  const host = new StandInHost(page, answers);
  host.thread = { meta: { ...emptyThread('claude', '/repo').meta, ...meta }, entries: [...entries] };
  Object.assign(host, { state: { ...STATE, ...state }, draft });
  await page.goto('about:blank');
  current.host = host;
  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto(`${ORIGIN}/?${crypto.randomUUID()}`);
  await page.locator('main[data-chat]').waitFor();
  return host;
}

/** Closes the browser after the enclosing suite, and fails a test whose page had an error or made a request. */
export function usePage() {
  afterEach(async () => assert.deepEqual((await started)?.current.host.problems ?? [], []));
  after(closeBrowser);
}

class StandInHost {
  chatId = 'one';
  seq = 0;
  received = [];
  problems = [];

  constructor(page, answers) {
    this.page = page;
    this.box = page.getByRole('textbox', { name: 'Message', exact: true });
    this.scroller = page.getByRole('region', { name: 'Conversation' });
    this.answers = {
      ready: () => this.snapshot(),
      send: () => ({ type: 'received' }),
      earlier: ({ before }) => {
        const from = Math.max(0, before - WINDOW);
        return { type: 'earlier', from, entries: this.thread.entries.slice(from, before) };
      },
      needPalette: ({ theme }) => ({ type: 'palette', theme, palette: paletteOf(darkPlus.tokenColors) }),
      ...answers,
    };
  }

  async receive(message) {
    this.received.push(message);
    if (message.type === 'draft' && message.chatId === this.chatId) this.draft = message.text;
    const answer = await this.answers[message.type]?.(message);
    // The test may have moved on to another page.
    if (answer) await this.post(answer).catch(() => {});
  }

  snapshot() {
    const { chatId, seq, state, draft, thread } = this;
    const from = Math.max(0, thread.entries.length - WINDOW);
    return {
      type: 'snapshot',
      otherPrompts: ['elsewhere'],
      chatId,
      seq,
      meta: thread.meta,
      from,
      entries: thread.entries.slice(from),
      state,
      draft,
    };
  }

  /** Resolves once the page has drawn the message. */
  post(message) {
    return this.page.evaluate((json) => {
      dispatchEvent(new MessageEvent('message', { data: JSON.parse(json) }));
      return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    }, JSON.stringify(message));
  }

  patch(...patches) {
    for (const patch of patches) applyPatch(this.thread, patch);
    return this.post({ type: 'patches', seq: ++this.seq, patches });
  }

  add(...entries) {
    return this.patch(...entries.map((entry) => ({ op: 'add', entry })));
  }

  append(text) {
    return this.patch({ op: 'append', at: this.thread.entries.length - 1, text });
  }

  setState(state) {
    Object.assign(this.state, state);
    return this.post({ type: 'state', state });
  }

  /** As the editor does with a view that is hidden and shown again. */
  async reload() {
    await this.page.reload();
    await this.page.locator('main[data-chat]').waitFor();
  }

  all(type) {
    return this.received.filter((message) => message.type === type);
  }

  /** Waits until the page's latest message of this type is `expected`. */
  expect(expected) {
    return eventually(() => assert.deepEqual(this.all(expected.type).at(-1), expected));
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: typeof name === 'string' });
  }

  /** Waits until `text` can be seen in the transcript without scrolling. */
  inView(text) {
    const target = this.scroller.getByText(text).last();
    return eventually(async () => {
      const [box, frame] = await Promise.all([target.boundingBox({ timeout: 500 }), this.scroller.boundingBox()]);
      assert.ok(box.y + box.height > frame.y && box.y < frame.y + frame.height, `${text} is out of view`);
    });
  }
}

export function eventually(check) {
  return until('the page', async () => (await check(), true), 20_000);
}
