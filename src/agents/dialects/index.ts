// What the rest of Parley may know about particular agents, without naming any.
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import type { Dialect, Product } from './dialect.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

export const dialects: Dialect[] = [claude, codex, gemini, opencode, pi];

/** Any agent that Parley does not know. It may well read another agent's config. */
export const plainDialect: Dialect = {
  configSources: dialects
    .flatMap((dialect) => dialect.configSources ?? [])
    .map((source) => ({ ...source, strict: false })),
};

export const builtIns: { id: string; name: string; dialect: Dialect; vertex: boolean }[] = [
  { id: 'claude', name: 'Claude', dialect: claude, vertex: false },
  { id: 'claude-vertex', name: 'Claude (Vertex AI)', dialect: claude, vertex: true },
  { id: 'codex', name: 'Codex', dialect: codex, vertex: false },
  { id: 'gemini', name: 'Gemini', dialect: gemini, vertex: false },
];

/** The built-in profile whose command-line program the Vertex AI terminal opens. */
export const vertexTerminalAgent = 'claude-vertex';

/** Aliases that Claude resolves to a model on Vertex AI. */
export const vertexModels = ['fable', 'opus', 'sonnet', 'haiku'];

export interface BuiltInPackage extends Product {
  version: string;
  /** The built-in profiles that run it. */
  agents: string[];
}

export const builtInPackages: BuiltInPackage[] = dialects.flatMap((dialect) => {
  const agents = builtIns.filter((builtIn) => builtIn.dialect === dialect).map(({ id }) => id);
  const { product } = dialect;
  return product?.version ? [{ ...product, version: product.version, agents }] : [];
});

/** Files and folders that configure an agent, wherever in a repository they are. */
export const agentConfigPaths = [...dialects.flatMap((dialect) => dialect.configPaths ?? []), '.vscode/mcp.json'];

/** `file` is relative to a repository, with forward slashes. Case is ignored, as many file systems ignore it. */
export function isAgentConfig(file: string): boolean {
  const padded = `/${file.toLowerCase()}/`;
  return agentConfigPaths.some((name) => padded.includes(`/${name}/`));
}

const RUNNERS = /^(node|npx|npm|pnpm|pnpx|yarn|bun|bunx|deno|env|cmd|mise|volta)$/;
/** A runner's flags, subcommands and variables. */
const PREAMBLE = /^(-|\w+=|(\/c|exec|dlx|run|x)$)/;

/** Knows an agent by its program, or by its package or script when something like `npx` or `node` runs it. */
export function dialectOf(command: string, args: string[]): Dialect | undefined {
  const program = [command, ...args].find((word) => !PREAMBLE.test(word) && !RUNNERS.test(programName(word))) ?? '';
  return dialects.find(({ product }) => {
    if (!product) return false;
    const names = [product.bin, programName(product.package), ...(product.aliases ?? [])];
    return (
      names.includes(programName(program)) ||
      program.replaceAll('\\', '/').includes(`/node_modules/${product.package}/`)
    );
  });
}

function programName(word: string): string {
  return word.toLowerCase().replace(/^.*[\\/]|@[^\\/]*$|\.(cmd|bat|exe|ps1)$/g, '');
}
