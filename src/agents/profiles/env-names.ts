// Windows ignores the case of a variable's name. A copy of its environment does not.

export function comparable(name: string): string {
  return process.platform === 'win32' ? name.toUpperCase() : name;
}

export function variableIn<Value>(env: Record<string, Value>, name: string): Value | undefined {
  return Object.entries(env).findLast(([other]) => comparable(other) === comparable(name))?.[1];
}

/** `over` laid over `base`, with one spelling of each name. */
export function mergeEnv<Value>(
  base: Record<string, Value> = {},
  over: Record<string, Value> = {},
): Record<string, Value> {
  const entries = [...Object.entries(base), ...Object.entries(over)];
  return Object.fromEntries(new Map(entries.map((entry) => [comparable(entry[0]), entry])).values());
}
