import assert from 'node:assert/strict';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { deleteSession, listSessions } from '../../src/chats/agent-sessions.ts';
import { emptyThread } from '../../src/model/thread.ts';
import { handover } from '../../src/model/transcript.ts';
import { gitRepository } from '../support/folders.js';
import { testHistory } from '../support/history.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { until } from '../support/until.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const never = new AbortController().signal;
const spoken = ({ session }) =>
  session.thread.entries
    .filter(({ kind, parent }) => parent === undefined && (kind === 'user' || kind === 'message'))
    .map(({ text }) => text.trim());
const lastTurn = ({ session }) => session.thread.entries.findLast(({ kind }) => kind === 'turn' || kind === 'failure');

const modeOf = ({ session }) => session.thread.meta.options.find(({ category }) => category === 'mode');

describe('chats with the real agents', () => {
  let model, sessions, cwd, chats, listed, errand, history;

  beforeEach(async () => {
    model = await scriptedModel();
    cwd = gitRepository({ 'my notes.txt': 'linked words\n' });
    sessions = testSessions(offlineLauncher(model, { folders: [cwd] }));
    ({ chats, listed, errand, history } = testHistory(sessions));
  });
  afterEach(async () => {
    await sessions.dispose();
    model.close();
  });

  for (const [agent, mode] of [
    ['claude-vertex', 'acceptEdits'],
    ['codex', 'agent'],
    ['gemini', 'autoEdit'],
  ]) {
    it(`${agent} takes context, resumes in the same mode with nothing twice, and runs an edited message`, async () => {
      const script = model.script(agent);
      const uri = pathToFileURL(path.join(cwd, 'my notes.txt')).href;
      const first = chats.create({ agent, cwd });
      for (const content of [
        { type: 'resource', uri: `${uri}#L1-L1`, text: 'unsaved words' },
        { type: 'link', name: 'my notes.txt', uri },
        { type: 'image', mimeType: 'image/png', data: PIXEL },
      ]) {
        first.attach({ id: content.type, label: content.type, icon: 'file', content });
      }
      script.add({ say: 'First answer.' }, { say: 'Second answer.' });
      await first.send('First question');
      assert.equal(lastTurn(first).stop, 'end_turn', JSON.stringify(first.session.thread.entries));
      const seen = JSON.stringify(script.requests[0].body);
      for (const wanted of [/unsaved words/, /my( |%20)notes\.txt/, /image\/png/])
        assert.ok(wanted.test(seen), String(wanted));
      assert.ok(!seen.includes('linked words'), 'a link is for the agent to read itself');
      const before = spoken(first);
      await first.session.setOption(modeOf(first).id, mode);
      await chats.close(first);

      const again = await chats.reopen(first.id, () => ({ agent, cwd }));
      await again.send('Second question');
      assert.deepEqual(spoken(again), [...before, 'Second question', 'Second answer.']);
      assert.equal(script.requests.at(-1).text.split('First answer.').length, 2);
      assert.equal(modeOf(again).value, mode);

      await again.session.startOver(again.session.thread.entries.findLastIndex(({ kind }) => kind === 'user'));
      await again.send('Edited question');
      const { text } = script.requests.at(-1);
      assert.deepEqual(
        ['First answer.', 'Second question', 'Edited question'].map((words) => text.includes(words)),
        [true, false, true],
      );
      assert.deepEqual(
        (await listed(cwd)).map(({ id }) => id),
        [first.id],
      );
      assert.deepEqual([...history.problems], []);
    });
  }

  for (const agent of ['claude-vertex', 'codex']) {
    it(`${agent} lists, replays, renames and deletes a session that began elsewhere, and can be steered`, async () => {
      const script = model.script(agent);
      const elsewhere = testSessions(errand.launcher);
      script.add({ say: 'Said elsewhere.' });
      await elsewhere.open({ purpose: 'chat', agent, cwd }).prompt('Asked elsewhere');
      await elsewhere.all()[0].close();

      const found = [];
      await listSessions(errand, agent, [cwd], never, (page) => found.push(...page));
      assert.equal(found.length, 1);
      const [{ sessionId, title }] = found;
      const chat = chats.create({
        agent,
        cwd,
        thread: { meta: { ...emptyThread(agent, cwd).meta, sessionId, title }, entries: [] },
      });
      await chat.warm();
      assert.deepEqual(spoken(chat), ['Asked elsewhere', 'Said elsewhere.']);

      const rest = Promise.withResolvers();
      script.add({ say: ['Going left', rest.promise, '.'] }, { say: 'Going right.' });
      const turn = chat.send('Walk');
      await until('the first words', () => spoken(chat).includes('Going left'));
      const steering = chat.send('Turn right', true);
      await until('the message to go in', () => spoken(chat).includes('Turn right'));
      rest.resolve();
      await Promise.all([turn, steering]);
      await until('the steered answer', () => spoken(chat).join().includes('Going right.'));
      assert.match(script.requests.at(-1).text, /Turn right/);
      assert.deepEqual(
        (await listed(cwd)).map(({ id }) => id),
        [chat.id],
      );

      const own = async () => {
        const all = [];
        await listSessions(errand, agent, [cwd], never, (page) => all.push(...page));
        return all.map((session) => session.title);
      };
      await chat.session.conversation.rename('A walk');
      assert.deepEqual(await own(), ['A walk']);
      await chats.create({ agent, cwd }).warm();
      await chats.close(chat);
      await deleteSession(errand, agent, sessionId, never);
      assert.deepEqual(await own(), []);
    });
  }

  for (const agent of ['claude-vertex', 'codex']) {
    it(`${agent} replays a session as it was written, ahead of a message that is sent at once`, async () => {
      const uri = pathToFileURL(path.join(cwd, 'my notes.txt')).href;
      const contents = [
        { type: 'image', mimeType: 'image/png', data: PIXEL },
        { type: 'resource', uri: `${uri}#L1-L1`, text: 'unsaved words' },
        { type: 'link', name: 'a.txt', uri: pathToFileURL(path.join(cwd, 'a.txt')).href },
      ];
      const attachments = contents.map((content) => ({ id: content.type, label: content.type, icon: 'file', content }));
      model.script(agent).add({ say: 'Seen.' }, { say: ['Going', new Promise(() => {})] });
      const session = sessions.open({ purpose: 'chat', agent, cwd });
      await session.prompt({ text: 'Look', attachments });
      void session.prompt('Walk');
      await until('the first words', () => spoken({ session }).includes('Going'));
      await session.close();

      const meta = { ...emptyThread(agent, cwd).meta, sessionId: session.thread.meta.sessionId };
      const chat = chats.create({ agent, cwd, thread: { meta, entries: [] } });
      await chat.send('Go on');
      const written = chat.session.thread.entries.filter(({ kind }) => kind === 'user');
      assert.deepEqual(
        written.map(({ text }) => text),
        ['Look', 'Walk', 'Go on'],
      );
      assert.deepEqual(
        written[0].attachments.map(({ label, content }) => [label, content]),
        ['Image', 'my notes.txt#L1-L1', 'a.txt'].map((label, at) => [label, contents[at]]),
      );
      assert.deepEqual([lastTurn(chat).stop, lastTurn(chat).cost], ['end_turn', undefined]);
      await chat.send('Once more');
      assert.equal(lastTurn(chat).cost?.amount.toFixed(5), agent === 'codex' ? undefined : '0.00375');
    });
  }

  it('Claude’s subagent is nested, and asks for itself', async () => {
    const input = {
      description: 'Write it',
      prompt: 'Write b.txt',
      subagent_type: 'general-purpose',
      run_in_background: false,
    };
    model
      .script('claude-vertex')
      .add({ tool: 'Agent', input }, { write: path.join(cwd, 'b.txt'), content: 'b\n' }, { say: 'Written.' });
    const chat = chats.create({ agent: 'claude-vertex', cwd });
    const turn = chat.send('Delegate');
    const pending = await until('a request', () => sessions.requests.list()[0]);
    assert.equal(pending.request.subagent, 'Write it');
    pending.reply({ optionId: pending.request.options.find(({ kind }) => kind === 'allow_once').id });
    await turn;
    const { entries } = chat.session.thread;
    const write = entries.find(({ tool }) => tool === 'edit');
    assert.deepEqual(
      [write.status, entries[write.parent].kind, entries[write.parent].status],
      ['completed', 'subagent', 'completed'],
    );
  });

  it('Claude’s plan and question reach the user whole, and Codex goes on from there', async () => {
    const plan = `# Plan\n\n${'- A step\n'.repeat(300)}- The last step`;
    const options = [
      { label: 'Red', description: 'Warm' },
      { label: 'Blue', description: 'Cool' },
    ];
    const script = model.script('claude-vertex');
    script.add(
      {
        tool: 'AskUserQuestion',
        input: { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] },
      },
      ({ text }) => ({ write: /\/[^\s"]+\/plans\/[\w-]+\.md/.exec(text)[0], content: plan }),
      { tool: 'ExitPlanMode', input: {} },
      { say: 'Blue it is.' },
    );
    const chat = chats.create({ agent: 'claude-vertex', cwd, mode: 'plan' });
    const next = (type) => until(`a ${type}`, () => sessions.requests.list().find((pending) => pending.type === type));
    const turn = chat.send('Paint the shed');
    const question = await next('question');
    const [{ id, choices }] = question.request.fields;
    question.reply({ action: 'accept', content: { [id]: choices[1].value } });
    const approval = await next('permission');
    assert.ok(approval.request.text.includes(plan), 'the whole plan');
    approval.reply({ optionId: approval.request.options.find(({ kind }) => kind === 'allow_once').id });
    await turn;
    assert.match(script.requests[1].text, /Which colour\?\W+Blue/);
    assert.equal(modeOf(chat).value, 'default');

    const other = chats.create({ agent: 'codex', cwd });
    await other.deliver({ text: 'Continue', attachments: [handover(chat.session.thread, chat.session.agentName)] });
    const [{ text }] = model.script('codex').requests;
    for (const carried of ['Paint the shed', 'Blue it is.', 'The last step'])
      assert.ok(text.includes(carried), carried);
  });
});
