// What a rescue may do unasked: the edits that can be seen and undone afterwards.
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import { isInside } from '../../agents/paths.ts';
import { isProtected } from '../../agents/protected.ts';
import { automatic, type Decision, type PermissionOption, type PermissionRequest } from '../../model/requests.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';

type Ask = (request: PermissionRequest) => Promise<Decision>;

const ALL_COMMANDS: PermissionOption = {
  id: 'parley.allCommands',
  name: 'Allow All Commands in This Rescue',
  kind: 'allow_always',
};

/** `roots` have their links resolved. `canUndo` says whether the user could see a write to a file, and take it back. */
export function rescuePolicy(
  roots: string[],
  canUndo: (file: string) => Promise<boolean>,
  approveCommands: boolean,
): PermissionPolicy {
  let commandsBy = approveCommands ? 'setting: parley.rescue.approveCommands' : undefined;
  let asking: Promise<unknown> = Promise.resolve();

  const isSafe = async (file: string): Promise<boolean> => {
    const names = roots.flatMap((root) => relativeTo(root, file) ?? []);
    return names.length > 0 && !names.some(isProtected) && canUndo(file).catch(() => false);
  };

  const decideCommand = async (request: PermissionRequest, ask: Ask): Promise<Decision> => {
    const approval = automatic(request, 'allow', commandsBy ?? 'all commands in this rescue');
    if (!approval) return ask(request);
    if (commandsBy) return approval;
    const after = request.options.findLastIndex(({ kind }) => kind === 'allow_once') + 1;
    const decision = await ask({ ...request, options: request.options.toSpliced(after, 0, ALL_COMMANDS) });
    if (decision?.optionId !== ALL_COMMANDS.id) return decision;
    commandsBy = approval.by;
    return approval;
  };

  return async (offered, ask) => {
    const request = withoutAlways(offered);
    if (request.tool === 'execute') {
      // One at a time, so that allowing them all also answers those that wait.
      const decision = asking.then(() => decideCommand(request, ask));
      asking = decision.catch(() => {});
      return decision;
    }
    const { tool, paths, command } = request;
    const edits = ['edit', 'delete', 'move'].includes(tool) && paths.length > 0 && command === undefined;
    const undoable = edits && (await Promise.all(paths.map(isSafe))).every(Boolean);
    return (undoable && automatic(request, 'allow', 'rescue')) || ask(request);
  };
}

/** Rejects a change to the folder that `copy` was made of, where no checkpoint could undo it. Links are resolved. */
export function withinCopy(copy: string, original: string, policy: PermissionPolicy): PermissionPolicy {
  return (request, ...rest) => {
    const { tool, paths } = request;
    const strays = paths.some((path) => isInside(original, path) && !isInside(copy, path));
    if (!strays || tool === 'read' || tool === 'search') return policy(request, ...rest);
    return automatic(request, 'reject', 'outside the copy') ?? null;
  };
}

export const askEverything: PermissionPolicy = (request, ask) => ask(withoutAlways(request));

/** An agent's own "always" takes it out of its asking mode, or outlasts the rescue. */
function withoutAlways(request: PermissionRequest): PermissionRequest {
  if (!request.options.some(({ kind }) => kind === 'allow_once')) return request;
  return { ...request, options: request.options.filter(({ kind }) => kind !== 'allow_always') };
}
