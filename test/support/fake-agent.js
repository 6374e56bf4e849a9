// A scriptable ACP agent. Its behaviour is JSON, in the first argument or in FAKE_AGENT; tests use it through fake.js.
import fs from 'node:fs';
import path from 'node:path';
import { serve } from './fake-agent/serve.js';
import { readText, tempFolder } from './folders.js';

const given = JSON.parse(process.argv[2] ?? process.env.FAKE_AGENT ?? '{}');
const folder = given.folder ?? tempFolder();
const behaviour = { ...given, folder, ...JSON.parse(readText(folder, 'behaviour.json') ?? '{}') };

function stepsInPrompt(texts) {
  const script = texts.find((text) => /^\[\s*\{\s*"/.test(text));
  return script && JSON.parse(script);
}

function queuedSteps(text) {
  for (const name of fs
    .readdirSync(folder)
    .filter((entry) => entry.endsWith('.turn'))
    .sort()) {
    const file = path.join(folder, name);
    try {
      const { when, steps } = JSON.parse(fs.readFileSync(file, 'utf8'));
      if (!text.includes(when)) continue;
      fs.unlinkSync(file);
      return steps;
    } catch (error) {
      // Another process of this agent took the turn first.
      if (error.code !== 'ENOENT') throw error;
    }
  }
}

await serve(behaviour, (text, blocks) => {
  const texts = blocks.map((block) => block.text ?? '');
  return stepsInPrompt(texts) ?? queuedSteps(text) ?? behaviour.reply ?? [{ say: `You said: ${text}` }];
});
