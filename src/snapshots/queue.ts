export type Queue = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs tasks one after another, whether or not the earlier ones succeed. */
export function queue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => (last = last.then(task, task)) as ReturnType<typeof task>;
}
