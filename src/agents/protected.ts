import { isAgentConfig } from './dialects/index.ts';

const RUNS_CODE = /(^|\/)(\.git|\.husky|\.githooks|\.vscode|\.devcontainer|\.zed|\.idea)(\/|$)|\.code-workspace$/i;

/** Whether writing to a workspace path can make git, the editor or an agent run something or stop asking. */
export function isProtected(relativePath: string): boolean {
  return RUNS_CODE.test(relativePath) || isAgentConfig(relativePath);
}
