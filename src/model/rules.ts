// Standing answers to permission requests. They govern only what an agent asks about.
import picomatch from 'picomatch';
import type { PermissionRequest } from './requests.ts';
import { TOOL_KINDS, type ToolKind } from './thread.ts';

export interface Rule {
  action: 'allow' | 'reject';
  agent?: string;
  kind?: ToolKind;
  /** A whole command. A closing ` *` stands for any further plain arguments. */
  command?: string;
  /** A glob, absolute or relative to a workspace folder. */
  path?: string;
}

/** Paths use forward slashes and have their links resolved. */
export interface RuleContext {
  agent: string;
  roots: string[];
  /** Only a rule that names such a file exactly allows a change to it. */
  isProtected(relativePath: string): boolean;
}

/** Words that mean the same to sh, cmd and PowerShell: no quoting, chaining, expansion or redirection. */
const PLAIN_WORDS = /^[\p{L}\p{N} _\-./:=+]*$/u;
const COMMAND_BREAK = /[;&|\n\r(){}`]/;

/** The rule that answers a request. A reject rule beats an allow rule. */
export function findRule(rules: Rule[], request: PermissionRequest, context: RuleContext): Rule | undefined {
  const candidates = rules.filter(
    ({ agent, kind }) => (!agent || agent === context.agent) && (!kind || kind === request.tool),
  );
  return (
    candidates.find((rule) => rule.action === 'reject' && rejects(rule, request, context)) ??
    candidates.find((rule) => rule.action === 'allow' && allows(rule, request, context))
  );
}

export function describeRule({ action, agent, kind, command, path }: Rule): string {
  const what = [command ? `"${command}"` : (kind ?? 'anything'), path && `in ${path}`, agent && `for ${agent}`];
  return [action === 'allow' ? 'Allow' : 'Reject', ...what].filter(Boolean).join(' ');
}

/** Allowing is narrow: the whole command must match, and so must every file. */
function allows(rule: Rule, request: PermissionRequest, context: RuleContext): boolean {
  const { command, paths, tool } = request;
  if (rule.command) {
    if (tool !== 'execute' || !command || !isCommand(rule.command, command.trim())) return false;
    if (!rule.path) return true;
  } else if (tool === 'execute') {
    // The files that a command names say nothing about what it does.
    return rule.kind === 'execute' && !rule.path;
  } else if (!rule.kind && (!rule.path || !touchesFiles(tool))) return false;
  if (!rule.path && !touchesFiles(tool)) return true;

  const glob = rule.path ?? '**';
  const reads = tool === 'read' || tool === 'search';
  const isOpen = (path: string): boolean =>
    reads || path === glob || namesOf(path, context).every((name) => name === glob || !context.isProtected(name));
  return paths.length > 0 && paths.every((path) => isOpen(path) && isPath(glob, path, context, false));
}

/** Rejecting is wide: any part of the command will do, and any one file, in either case. */
function rejects({ command, path }: Rule, request: PermissionRequest, context: RuleContext): boolean {
  if (path && !request.paths.some((named) => isPath(path, named, context, true))) return false;
  if (!command) return true;
  const words = (text: string): string =>
    ` ${text
      .replace(/["'\\]/g, '')
      .trim()
      .replace(/\s+/g, ' ')} `;
  const wanted = words(command.replace(/ \*$/, ''));
  const whole = request.command ?? '';
  return [whole, ...whole.split(COMMAND_BREAK)].some((part) => words(part).includes(wanted));
}

function touchesFiles(tool: ToolKind): boolean {
  return ['read', 'search', 'edit', 'delete', 'move'].includes(tool);
}

function isCommand(pattern: string, command: string): boolean {
  if (command === pattern) return true;
  if (!pattern.endsWith(' *')) return false;
  const start = pattern.slice(0, -1);
  return `${command} `.startsWith(start) && PLAIN_WORDS.test(command.slice(start.length));
}

/** With `loosely`, spellings that some disks take for one name all match: either case, and accents composed or not. */
function isPath(glob: string, path: string, context: RuleContext, loosely: boolean): boolean {
  const names = /^(\/|[a-z]:)/i.test(glob) ? [path] : namesOf(path, context);
  const spell = (text: string): string =>
    loosely ? text.normalize().toLowerCase() : text.replace(/^[a-z]:\//, (drive) => drive.toUpperCase());
  const pattern = spell(glob);
  return names.map(spell).some((name) => name === pattern || picomatch(pattern, { dot: true })(name));
}

/** The path as seen from each workspace folder that holds it. */
function namesOf(path: string, { roots }: RuleContext): string[] {
  const starts = roots.map((root) => (root.endsWith('/') ? root : `${root}/`));
  return starts.filter((start) => path.startsWith(start)).map((start) => path.slice(start.length));
}

/** Why a value from the settings is no rule, if it is not. */
export function problemWithRule(value: unknown): string | undefined {
  if (!value || typeof value !== 'object') return 'it is not an object';
  const { action, ...rest } = value as Record<string, unknown>;
  if (action !== 'allow' && action !== 'reject') return '"action" must be "allow" or "reject"';
  for (const [name, field] of Object.entries(rest)) {
    if (!['agent', 'kind', 'command', 'path'].includes(name)) return `"${name}" is not one of its fields`;
    if (typeof field !== 'string' || !field.trim()) return `"${name}" must be text`;
  }
  if (rest['kind'] && !TOOL_KINDS.some((kind) => kind === rest['kind']))
    return `"kind" must be one of ${TOOL_KINDS.join(', ')}`;
  const isNarrow = action === 'reject' || rest['kind'] || rest['command'] || rest['path'];
  return isNarrow ? undefined : 'an allow rule needs a "kind", a "command" or a "path"';
}
