import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { absolute, isInside, resolveLinks } from '../../../src/agents/paths.ts';
import { isProtected } from '../../../src/agents/protected.ts';
import { automatic } from '../../../src/model/requests.ts';
import { findRule, problemWithRule } from '../../../src/model/rules.ts';
import { tempFolder } from '../../support/folders.js';

const CONTEXT = { agent: 'a', roots: ['/w'], isProtected };
const verdict = (rules, request) => findRule([rules].flat(), { paths: [], ...request }, CONTEXT)?.action;
const allow = (fields) => ({ action: 'allow', ...fields });
const run = (command) => ({ tool: 'execute', command });
const edit = (...paths) => ({ tool: 'edit', paths });
const onPosix = process.platform === 'win32' ? it.skip : it;

describe('permission rules', () => {
  it('match a whole command, or with " *" further plain arguments', () => {
    assert.equal(verdict(allow({ command: 'npm test' }), run('npm test')), 'allow');
    assert.equal(verdict(allow({ command: 'npm test' }), run('npm test -- x')), undefined);
    for (const line of ['npm test', 'npm test -- src/a.js'])
      assert.equal(verdict(allow({ command: 'npm test *' }), run(line)), 'allow');
    assert.equal(verdict(allow({ command: 'npm test *' }), run('npm testify')), undefined);
    assert.equal(verdict(allow({ command: 'npm test', agent: 'other' }), run('npm test')), undefined);
  });

  onPosix('let through no text in which a real shell sees more than arguments', () => {
    const pieces = [...' ;&|<>$`\\"\'\n\r\t(){}*?~#!%^=-./'.split(''), '$(', '&&', 'x', 'é', 'touch', '\u2028'];
    const tails = fc
      .sample(fc.array(fc.constantFrom(...pieces), { maxLength: 4 }), { seed: 1, numRuns: 20_000 })
      .map((tail) => tail.join(''));
    const passed = [...new Set(tails)].filter((tail) => verdict(allow({ command: 'show *' }), run(`show${tail}`)));
    assert.ok(passed.length > 50);
    const cwd = tempFolder();
    const script = ['show() { printf "%s\\n" "$*"; }', ...passed.map((tail) => `show${tail}`.trim())].join('\n');
    const printed = execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8' });
    assert.deepEqual(
      printed.split('\n').slice(0, -1),
      passed.map((tail) => tail.trim().replace(/ +/g, ' ')),
    );
    assert.deepEqual(fs.readdirSync(cwd), []);
  });

  it('allow files only if every one matches, inside the workspace', () => {
    assert.equal(verdict(allow({ path: 'src/**' }), edit('/w/src/a', '/w/src/b/c')), 'allow');
    assert.equal(verdict(allow({ path: 'src/**' }), edit('/w/src/a', '/w/b')), undefined);
    assert.equal(verdict(allow({ path: 'src/**' }), edit()), undefined);
    assert.equal(verdict(allow({ path: 'src/**' }), { ...run('rm -r src/a /'), paths: ['/w/src/a'] }), undefined);
    assert.equal(verdict(allow({ kind: 'edit' }), edit('/w/a')), 'allow');
    assert.equal(verdict(allow({ kind: 'edit' }), edit('/w2/a')), undefined);
  });

  it('do not open files that run code, unless they name one exactly', () => {
    for (const file of [
      '.git/hooks/pre-commit',
      '.GIT/config',
      '.vscode/tasks.json',
      '.claude/settings.json',
      '.mcp.json',
    ]) {
      assert.equal(verdict(allow({ path: '**' }), edit(`/w/${file}`)), undefined, file);
      assert.equal(verdict(allow({ path: file }), edit(`/w/${file}`)), 'allow', file);
    }
  });

  it('reject on any part, before any allow', () => {
    const rules = [
      allow({ kind: 'execute' }),
      { action: 'reject', command: 'git push' },
      { action: 'reject', path: '**/*.pem' },
    ];
    assert.equal(verdict(rules, run('make&&git  "push" origin')), 'reject');
    assert.equal(verdict(rules, run('git pull')), 'allow');
    assert.equal(verdict(rules, edit('/w/a', '/w/k/KEY.PEM')), 'reject');
  });

  it('match paths as Windows and macOS spell them', () => {
    const at = (root, rule, file) => findRule([rule], edit(file), { ...CONTEXT, roots: [root] })?.action;
    assert.equal(at('C:/w', allow({ path: 'c:/w/src/**' }), 'C:/w/src/a'), 'allow');
    assert.equal(at('D:/', { action: 'reject', path: 'keys/**' }, 'D:/keys/a'), 'reject');
    assert.equal(at('/w', { action: 'reject', path: 'cl\u00e9s/**' }, '/w/CLE\u0301S/a'), 'reject');
  });

  it('name a wrong entry', () => {
    assert.match(problemWithRule({ action: 'allow', kind: 'execute', comand: 'ls' }), /"comand"/);
    assert.match(problemWithRule({ action: 'allow', agent: 'a' }), /needs a/);
    assert.equal(problemWithRule({ action: 'allow', command: 'ls' }), undefined);
  });

  it('never choose an "always", or a change of mode', () => {
    const option = (kind) => ({ id: kind, name: kind, kind });
    assert.equal(automatic({ tool: 'edit', options: [option('allow_always')] }, 'allow', ''), undefined);
    assert.equal(automatic({ tool: 'switch_mode', options: [option('allow_once')] }, 'allow', ''), undefined);
  });
});

describe('paths', () => {
  onPosix('count as inside only if a write to them lands inside', async () => {
    const top = tempFolder({ 'a/b/c/d/e/w/in/f': '', 'a/b/c/d/e/w2/f': '', 'a/b/c/d/e/out/deep/f': '' });
    const root = path.join(top, 'a/b/c/d/e/w');
    for (const [name, target] of Object.entries({
      up: '../out/deep',
      back: 'in',
      dangling: '../out/new',
      hop: 'up/..',
    })) {
      fs.symlinkSync(target, path.join(root, name));
    }
    const part = fc.constantFrom('..', '.', 'in', 'up', 'back', 'hop', 'dangling', 'w', 'W', 'w2', 'missing');
    const property = fc.asyncProperty(fc.array(part, { minLength: 1, maxLength: 5 }), async (parts) => {
      const given = absolute(root, parts.join('/'));
      const resolved = await resolveLinks(given);
      if (fs.existsSync(given)) assert.equal(resolved, fs.realpathSync.native(given));
      if (!isInside(root, resolved)) return;
      for (let at = resolved; at !== root; at = path.dirname(at)) {
        assert.ok(!fs.lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink(), `${at} is a link`);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});
