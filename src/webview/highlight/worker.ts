// Colours code off the page's thread, with the engine that the editor itself uses.
import { createOnigurumaEngine } from 'shiki/engine/oniguruma';
import { type IOnigLib, type IRawGrammar, Registry } from 'shiki/textmate';
import wasm from 'shiki/wasm';
import { builtInGrammars, builtInRules } from './built-in.ts';
import type { Job, Span, WorkerReply, WorkerRequest } from './protocol.ts';
import { Tokenizer } from './tokenizer.ts';

/** Stands for the page's own text colour. No theme paints with it, since it cannot be seen. */
const PLAIN = '#00000000';

const scopes = new Map<string, string>();
const grammars = new Map<string, IRawGrammar>();
const tokenizers = new Map<string, Tokenizer>();
let registry: Registry | undefined;

const engine = createOnigurumaEngine(wasm).then(
  (loaded) =>
    ({
      createOnigScanner: (patterns) => loaded.createScanner(patterns),
      createOnigString: (text) => loaded.createString(text),
    }) satisfies IOnigLib,
);

let done = Promise.resolve();
addEventListener('message', ({ data }: MessageEvent<WorkerRequest>) => {
  done = done.then(() => handle(data)).catch(reportError);
});

async function handle(request: WorkerRequest): Promise<void> {
  if (request.type === 'job') {
    postMessage({ id: request.id, spans: colour(request) } satisfies WorkerReply);
  } else if (request.type === 'grammars') {
    const given = request.grammars.length > 0 ? request.grammars : await builtInGrammars(request.language);
    for (const grammar of given) grammars.set(grammar.scopeName, grammar as IRawGrammar);
    if (given[0]) scopes.set(request.language, given[0].scopeName);
  } else {
    const rules = request.rules.length > 0 ? request.rules : await builtInRules(request.dark);
    const theme = { settings: [{ settings: { foreground: PLAIN } }, ...rules.filter(({ scope }) => scope)] };
    registry?.dispose();
    registry = new Registry({ onigLib: await engine, theme, loadGrammar: (scope) => grammars.get(scope) });
    tokenizers.clear();
  }
}

function colour({ language, context, code }: Job): Span[] | null {
  const scope = scopes.get(language);
  const grammar = scope && registry?.loadGrammar(scope);
  if (!grammar) return null;
  const tokenizer = tokenizers.get(scope) ?? new Tokenizer(grammar);
  tokenizers.set(scope, tokenizer);
  const colours = registry?.getColorMap() ?? [];
  return tokenizer.spans(context, code, (index) => (colours[index] === PLAIN ? '' : (colours[index] ?? '')));
}
