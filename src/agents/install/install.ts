import path from 'node:path';
import { createInterface } from 'node:readline';
import { FailureError, messageOf, type Failure } from '../../model/failure.ts';
import { checked } from '../config/check.ts';
import { installBinary } from './binary.ts';
import { installNpm, installUv } from './packages.ts';
import { agentOf, type Copy } from './records.ts';
import { releaseSchema, type Release } from './release.ts';
import { addCopy, recordOf } from './store.ts';
import { ToolError, withTool, type Work } from './tool.ts';

const HANDSHAKE_MS = 60_000;

/** Installs a release and switches to it. On failure or cancel, what was installed stays in use. */
export async function install(release: Release, work: Work): Promise<void> {
  const { storage } = work.host;
  const old = recordOf(storage, checked(releaseSchema, release, release.id).id)?.current;
  try {
    await addCopy(storage, release, async (folder) => {
      const program = await fetchInto(folder, release, work);
      if (old)
        await requireNoWorse(
          { release, folder: path.basename(folder), program: path.relative(folder, program) },
          old,
          work,
        );
      work.signal.throwIfAborted();
      return program;
    });
  } catch (error) {
    work.signal.throwIfAborted();
    throw new FailureError(installFailure(error, release, old?.release));
  }
}

function fetchInto(folder: string, { source, version }: Release, work: Work): Promise<string> {
  if (source.kind === 'binary') return installBinary(source, folder, work);
  return (source.kind === 'npx' ? installNpm : installUv)(source.package, version, folder, work);
}

/** Some agents start only with the variables of a profile, so a copy is refused only if the old one does better. */
async function requireNoWorse(copy: Copy, old: Copy, work: Work): Promise<void> {
  work.progress?.('Checking that it starts');
  const fault = await startFault(copy, work);
  if (fault && !(await startFault(old, work))) throw fault;
}

/** Why the copy does not answer ACP's first request, if it does not. No session is opened. */
function startFault(copy: Copy, work: Work): Promise<unknown> {
  const { command, args, env } = agentOf(work.host.storage, copy);
  const request = {
    jsonrpc: '2.0',
    id: 0,
    method: 'initialize',
    params: { protocolVersion: 1, clientCapabilities: {} },
  };
  return withTool(command, args, { cwd: path.dirname(command), env }, work, async (child, failed) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const lines = createInterface({ input: child.stdout, signal: AbortSignal.timeout(HANDSHAKE_MS) });
    for await (const line of lines) if (/"result"\s*:.*"protocolVersion"/.test(line)) return undefined;
    await child.end();
    return failed('The new version does not start.');
  }).catch((error: unknown) => error);
}

function installFailure(error: unknown, { name, version }: Release, old?: Release): Failure {
  const lines = error instanceof ToolError ? error.output.split('\n') : [];
  const words = lines.filter((line) => !/^npm (http|warn|error (A complete log|$))/.test(line));
  const advice = [messageOf(error).replaceAll('\n', ' '), old && `Version ${old.version} stays in use.`];
  return {
    cause: error instanceof FailureError ? error.failure.cause : 'other',
    title: `${name} ${version} was not installed.`,
    advice: advice.filter(Boolean).join(' '),
    detail: words.map((line) => line.replace(/^npm error /, '')).join('\n') || undefined,
    remedies: ['retry', 'showLog'],
  };
}
