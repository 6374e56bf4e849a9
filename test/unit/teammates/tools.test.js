import assert from 'node:assert/strict';
import http from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { MAX_PER_TURN, MAX_RUNNING } from '../../../src/jobs/teammates/team.ts';
import { mask } from '../../../src/model/mask.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, readText, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testTeams } from '../../support/teams.js';
import { verdictOn } from '../../support/verdict.js';
import { until } from '../../support/until.js';

const select = (id, ...values) => ({
  id,
  name: id,
  category: id,
  type: 'select',
  currentValue: values[0],
  options: values.map((value) => ({ value, name: value })),
});
const capabilities = { mcpCapabilities: { http: true } };
const EDIT = { title: 'Edit a.txt', kind: 'edit', locations: [{ path: 'a.txt' }] };

describe("a lead's tools", () => {
  const leader = fakeAgent({ capabilities, configOptions: [select('mode', 'default', 'plan')] });
  const mate = fakeAgent({
    capabilities,
    configOptions: [select('mode', 'default'), select('model', 'usual', 'small', 'mid', 'huge')],
  });
  const options = { teammates: ['mate'] };
  let host, cwd, lead, rules;

  async function openLead() {
    const session = host.sessions.open({ purpose: 'chat', agent: 'lead', cwd });
    await session.start();
    const [server] = leader.received('session/new').at(-1).mcpServers;
    const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
    const client = new Client({ name: 'test', version: '0' });
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
    const call = async (name, input = {}) => {
      const { content, isError = false } = await client.callTool({ name, arguments: input });
      return { text: content[0].text, isError, job: /Job (\w+)/.exec(content[0].text)?.[1] };
    };
    return { session, client, call, url: server.url, headers };
  }
  async function answer(optionId) {
    const pending = await host.pending();
    pending.reply({ optionId });
    return pending;
  }

  before(() => {
    cwd = gitRepository({ 'a.txt': 'one\n' });
    const agents = {
      lead: { ...leader.profile, extends: 'gemini', name: 'Lead' },
      plain: mate.profile,
      mate: { ...mate.profile, extends: 'gemini', name: 'Mate', model: 'small', allowedModels: ['mid'] },
    };
    host = testTeams(testLauncher({ agents }), options);
    host.sessions.host.rules = () => rules;
    // Keeps the lead's process running from one test to the next.
    return host.sessions.open({ purpose: 'job', agent: 'lead', cwd }).start();
  });
  beforeEach(async () => {
    [rules, options.teammates, host.waitMs] = [[], ['mate'], undefined];
    lead = await openLead();
  });
  afterEach(() => lead.session.close());
  after(() => host.dispose());

  it('are offered to chats alone, and only while there are teammates', async () => {
    const { tools } = await lead.client.listTools();
    assert.deepEqual(
      tools.map(({ name }) => name),
      ['review', 'adversarial_review', 'ask', 'rescue', 'message', 'status', 'result', 'cancel'],
    );
    const serversOf = async (purpose) => {
      await host.sessions.open({ purpose, agent: 'lead', cwd }).start();
      return leader.received('session/new').at(-1).mcpServers;
    };
    assert.deepEqual([await serversOf('job'), await serversOf('api')], [[], []]);
    options.teammates = [];
    assert.deepEqual(await serversOf('chat'), []);
    assert.match((await lead.call('ask', { question: 'Why?' })).text, /allows no teammate/);
  });

  it("answer only to an open chat's token, with no origin and their own host", async () => {
    const status = (headers) =>
      new Promise((resolve, reject) => {
        const json = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
        const request = http.request(lead.url, { method: 'POST', headers: { ...json, ...headers } }, (response) =>
          resolve(response.resume().statusCode),
        );
        request.on('error', reject).end('{"jsonrpc":"2.0","id":1,"method":"ping"}');
      });
    const { hostname, port, origin } = new URL(lead.url);
    assert.deepEqual([hostname, await status(lead.headers)], ['127.0.0.1', 200]);
    const wrong = [{ origin }, { origin: 'null' }, { host: `example.test:${port}` }, { Authorization: 'Bearer no' }];
    for (const change of wrong) assert.equal(await status({ ...lead.headers, ...change }), 403, JSON.stringify(change));
    assert.equal(await status({}), 403);
    await lead.session.close();
    assert.equal(await status(lead.headers), 403);
  });

  it('keep the token out of the traffic, the log and the thread', async () => {
    const shown = [];
    const record = ({ line, secrets }) => shown.push(mask(line, secrets));
    host.sessions.on('traffic', record);
    const { session, headers } = await openLead();
    host.sessions.off('traffic', record);
    const all = JSON.stringify([shown, host.sessions.logged, session.thread]);
    assert.match(all, /Authorization/);
    assert.ok(!all.includes(headers.Authorization.slice('Bearer '.length)));
    assert.notEqual(headers.Authorization, lead.headers.Authorization);
  });

  it('refuse wrong input by name', async () => {
    const cases = [
      ['ask', { question: 'Why?', agent: 'lead' }, /"lead" is not a teammate. Use one of mate/],
      ['rescue', { problem: 'It fails', check: 'true' }, /check/],
      ['rescue', { problem: ' ' }, /problem/],
      ['review', { target: 'staged', base: 'main' }, /base/],
      ['result', { job: 'nope' }, /no job "nope"/],
    ];
    for (const [tool, input, expected] of cases) {
      const { text, isError } = await lead.call(tool, input);
      assert.match(text, expected);
      assert.ok(isError);
    }
    assert.equal((await lead.call('status')).text, 'You have started no job.');
  });

  it('review on an allowed model, with the job and its cost linked in the chat and hidden from other chats', async () => {
    writeFiles(cwd, { 'a.txt': 'two\n' });
    const usage = { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.25, currency: 'USD' } };
    mate.script([{ update: usage }, { say: verdictOn('a.txt', ['high', 'Off by one']) }]);
    const { text, job } = await lead.call('adversarial_review', { model: 'mid', focus: 'the counting' });
    assert.match(text, /completed .*Mate.*\$0\.25[^]*Off by one/);
    assert.match(mate.prompts().at(-1), /the counting/);
    assert.equal(mate.received('session/set_config_option').at(-1).value, 'mid');
    const { jobId, status, cost } = lead.session.thread.entries.at(-1);
    assert.deepEqual([jobId, status, cost.amount], [job, 'completed', 0.25]);
    assert.match((await (await openLead()).call('result', { job })).text, /started no job/);
  });

  it("put the profile's model in place of one that is not allowed, and say so", async () => {
    mate.script([{ say: 'Use a queue.' }]);
    const { text } = await lead.call('ask', { question: 'Which design?', model: 'MID' });
    const warning = '"MID" is not in the allowedModels of Mate, which uses "small".';
    assert.ok(text.startsWith(`Warning: ${warning}`) && text.includes('Use a queue.'), text);
    assert.equal(lead.session.thread.entries.find(({ kind }) => kind === 'notice').text, warning);
    assert.equal(mate.received('session/set_config_option').at(-1).value, 'small');
    assert.notEqual(mate.received('session/new').at(-1).cwd, cwd);
  });

  it('start no rescue until the user allows it, and ask again in another mode', async () => {
    const launches = mate.launches().length;
    const [refused, { request }] = await Promise.all([lead.call('rescue', { problem: 'Fix it' }), answer('reject')]);
    assert.match(refused.text, /The user did not allow Mate to start/);
    assert.deepEqual([request.title, mate.launches().length], ['Let Mate work in your files', launches]);

    await Promise.all([lead.call('rescue', { problem: 'Fix it' }), answer('chat')]);
    assert.match((await lead.call('rescue', { problem: 'Fix it' })).text, /completed/);
    assert.deepEqual(mate.received('session/new').at(-1).mcpServers, []);
    await lead.session.setOption('mode', 'plan');
    assert.ok((await Promise.all([lead.call('rescue', { problem: 'Fix it' }), answer('reject')]))[0].isError);
  });

  it('ask the user before an agent that has no lock reads', async () => {
    options.teammates = ['plain'];
    const [{ isError }, { request }] = await Promise.all([lead.call('ask', { question: 'Why?' }), answer('reject')]);
    assert.deepEqual([isError, /no lock/.test(request.title)], [true, true]);
  });

  it("give a teammate no right that the lead's rules and mode deny it", async () => {
    rules = [
      { action: 'reject', agent: 'lead', command: 'git push' },
      { action: 'allow', agent: 'mate', kind: 'edit' },
      { action: 'allow', command: 'npm test' },
    ];
    const command = (line) => ({ permission: { title: line, kind: 'execute', rawInput: { command: line } } });
    const edit = { permission: EDIT, allowed: [{ write: 'a.txt', content: 'three\n' }] };
    mate.script([command('git push'), command('npm test'), edit, { wait: 'planning' }, command('npm test')]);
    const called = lead.call('rescue', { problem: 'Fix it' });
    await answer('once');
    const { asker, request } = await answer('allow');
    assert.deepEqual([asker.agent, request.title, request.options.length], ['mate', 'Edit a.txt', 2]);
    await lead.session.setOption('mode', 'plan');
    mate.release('planning');
    assert.equal((await answer('reject')).request.command, 'npm test');
    assert.match((await called).text, /1 file changed/);
    const chosen = mate.answers('session/request_permission').map(({ result }) => result.outcome.optionId);
    assert.deepEqual(chosen.slice(-4), ['reject', 'allow', 'allow', 'reject']);
    assert.equal(readText(cwd, 'a.txt'), 'three\n');
  });

  it('answer with a job to poll while the user and the teammate take their time, and pass a message on', async () => {
    host.waitMs = 1;
    mate.script([{ wait: 'done' }, { write: 'new.txt', content: 'new\n' }]);
    mate.script([{ say: 'Noted.' }]);
    const ticket = await lead.call('rescue', { problem: 'Slow work', background: true });
    assert.match(ticket.text, /waits for the user[^]*call "result"/);
    await answer('once');
    await until('the prompt', () => mate.prompts().at(-1).includes('Slow work'));
    assert.match((await lead.call('status')).text, /running \(Rescue: Slow work/);
    assert.equal((await lead.call('message', { job: ticket.job, text: '/model huge' })).isError, false);

    mate.release('done');
    host.waitMs = undefined;
    assert.match((await lead.call('result', { job: ticket.job })).text, /1 file changed in its copy[^]*Noted/);
    assert.match(mate.prompts().at(-1), /^[^/]+\/model huge/);
    assert.equal(readText(cwd, 'new.txt'), undefined);
  });

  it('cap the teammates at work and in one turn', async () => {
    host.waitMs = 1;
    for (let started = 0; started < MAX_PER_TURN; started += MAX_RUNNING) {
      const jobs = [];
      while (jobs.length < MAX_RUNNING) jobs.push((await lead.call('rescue', { problem: 'More' })).job);
      assert.match((await lead.call('ask', { question: 'More?' })).text, /4 teammates are at work/);
      for (const job of jobs) assert.match((await lead.call('cancel', { job })).text, /cancelled/);
    }
    assert.match((await lead.call('ask', { question: 'More?' })).text, /at most 12/);
    await lead.session.prompt('Go on');
    assert.equal((await lead.call('rescue', { problem: 'More' })).isError, false);
  });

  it('withdraw a request to start on Stop, in a turn that goes on and after one that has ended', async () => {
    host.waitMs = 1;
    const stopAsking = async () => {
      const { job } = await lead.call('rescue', { problem: 'Fix it', background: true });
      await host.pending();
      void lead.session.stop();
      assert.deepEqual(host.sessions.requests.list(), []);
      assert.match((await lead.call('result', { job })).text, /did not run. It was cancelled/);
    };
    await stopAsking();
    const turn = lead.session.prompt('[{"ignoreCancel":true},{"say":"Busy"},{"wait":"stopped"}]');
    await until('the turn', () => lead.session.thread.entries.at(-1).text === 'Busy');
    await stopAsking();
    assert.match((await lead.call('ask', { question: 'Why?' })).text, /The user has stopped this turn/);
    leader.release('stopped');
    await turn;
  });

  it('pass no message to a rescue that the user started from the chat, which edits unasked', async () => {
    const prompts = mate.prompts().length;
    mate.script([{ hang: true }]);
    const { id } = await host.start({ cwd, agent: 'mate', problem: 'Mine', chatId: lead.session.id });
    assert.match((await lead.call('message', { job: id, text: 'Also edit b.txt' })).text, /takes no message from you/);
    await until('the prompt', () => mate.prompts().length > prompts);
    await host.jobs.cancel(id);
  });

  it('end with Stop if the lead waits for them, and all with the chat', async () => {
    const turn = lead.session.prompt('[{"hang":true}]');
    const prompts = mate.prompts().length;
    mate.script([{ hang: true }]);
    mate.script([{ hang: true }]);
    const [background] = await Promise.all([lead.call('rescue', { problem: 'A', background: true }), answer('once')]);
    const waited = lead.call('ask', { question: 'B' });
    await until('both prompts', () => mate.prompts().length === prompts + 2);
    await Promise.all([lead.session.stop(), turn]);
    assert.match((await waited).text, /cancelled/);
    assert.equal((await host.jobs.get(background.job)).state, 'running');
    await lead.session.close();
    assert.equal((await host.jobs.wait(background.job)).state, 'cancelled');
  });
});
