import type { Work } from '../../agents/install/tool.ts';
import { cancellable } from '../agents/steps.ts';
import type { Parley } from '../parley.ts';

/** Runs a task under a notification with its progress and Cancel. Undefined if the user cancels. */
export function watched<Result>(
  { launcher, log }: Parley,
  title: string,
  task: (work: Work) => Promise<Result>,
): Promise<Result | undefined> {
  return cancellable(title, (signal, progress) =>
    task({ host: launcher.host, signal, progress, log: (line) => log.info(line) }),
  );
}
