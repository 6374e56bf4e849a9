import assert from 'node:assert/strict';
import { Chat } from '../../../src/chats/chat.ts';
import { recentPrompts } from '../../../src/chats/prompts.ts';
import { until } from '../../support/until.js';
import { said, useSessions } from '../session/harness.js';

const HOLD = [{ say: 'working' }, { wait: 'go' }];

describe('a chat', () => {
  const setUp = useSessions();

  async function busyChat(steps) {
    const { agent, open } = setUp();
    const chat = new Chat(open());
    agent.script(steps);
    void chat.send('first');
    await said(chat.session, 'working');
    await chat.send('second');
    await chat.send('third');
    return { agent, chat };
  }

  it('sends what was typed during a turn afterwards, in order', async () => {
    const { agent, chat } = await busyChat(HOLD);
    agent.release('go');
    await said(chat.session, 'third');
    assert.deepEqual(agent.prompts(), ['first', 'second', 'third']);
  });

  it('holds the queue after Stop, and gives a queued message back to edit', async () => {
    const { agent, chat } = await busyChat([{ say: 'working' }, { hang: true }]);
    await chat.session.stop();
    await chat.changeQueued(chat.unsent.queue[0].id, 'edit');
    assert.deepEqual([agent.prompts(), chat.unsent.draft, chat.unsent.queue.length], [['first'], 'second', 1]);
  });

  it('waits for an attachment that is being made, and gives the message back if that fails', async () => {
    const { agent, open } = setUp();
    const chat = new Chat(open());
    const failing = assert.rejects(chat.attaching(() => Promise.reject(new Error('No changes'))));
    await Promise.all([chat.send('first'), failing]);
    assert.deepEqual([agent.prompts(), chat.unsent.draft], [[], 'first']);
    const made = Promise.resolve({ id: 'diff', label: 'Diff', icon: 'diff', content: { type: 'text', text: '+1' } });
    void chat.attaching(() => made.then((attachment) => chat.attach(attachment)));
    await chat.send('second');
    assert.deepEqual([agent.prompts(), chat.attachments], [['second\n\n\n+1'], []]);
  });

  it('is blank only while closing it would lose nothing', async () => {
    const chat = new Chat(setUp().open());
    const blank = [chat.isBlank];
    const note = { id: 'note', label: 'Note', icon: 'note', content: { type: 'text', text: 'x' } };
    const attaching = chat.attaching(async () => chat.attach(note));
    blank.push(chat.isBlank);
    await attaching;
    blank.push(chat.isBlank);
    chat.detach('note');
    chat.compose('a draft');
    assert.deepEqual([...blank, chat.isBlank], [true, false, false, false]);
  });

  it('lends its prompts to other chats, newest first and each once', () => {
    const { open } = setUp();
    const chats = [new Chat(open()), new Chat(open())];
    for (const [time, text] of ['a', 'b', 'c', 'a', 'x'.repeat(20_000)].entries())
      chats[time % 2].session.reducer.add({ kind: 'user', text, attachments: [], time });
    assert.deepEqual(recentPrompts(chats), ['a', 'c', 'b']);
  });

  it('retries the prompt that failed', async () => {
    const { agent, open } = setUp();
    const chat = new Chat(open());
    agent.script([{ crash: 1 }]);
    await chat.send('again');
    await chat.retry();
    assert.deepEqual(agent.prompts(), ['again', 'again']);
  });

  it('sends an image once, though a second message follows before the agent is up', async () => {
    const { agent, open } = setUp();
    const chat = new Chat(open());
    chat.attach({ id: 'i', label: 'a.png', icon: 'file', content: { type: 'image', mimeType: 'image/png', data: '' } });
    await Promise.all([chat.send('look'), chat.send('closely')]);
    await until('both', () => agent.prompts().length === 2);
    const blocks = agent.received('session/prompt').flatMap(({ prompt }) => prompt);
    assert.deepEqual(
      blocks.map(({ type, text }) => text ?? type),
      ['look', 'image', 'closely'],
    );
  });

  it('keeps the draft rather than send an image that the agent cannot take', async () => {
    const { agent, open } = setUp({ behaviour: { capabilities: { promptCapabilities: {} } } });
    const chat = new Chat(open());
    chat.attach({ id: 'i', label: 'a.png', icon: 'file', content: { type: 'image', mimeType: 'image/png', data: '' } });
    await assert.rejects(chat.send('look'), /cannot take images/);
    await until('the draft', () => chat.unsent.draft === 'look');
    assert.deepEqual(agent.prompts(), []);
  });
});
