// Time and CPU. `Date.now()` is the one clock that the benchmark, the agent, the extension host and the page share.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const TICK_MS = 10;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** The median of each field of what `measure(round)` returns. */
export async function medians(rounds, measure) {
  const results = [];
  for (let round = 0; round < rounds; round++) results.push(await measure(round));
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results.map((each) => each[key]))]));
}

export function processesUnder(...parents) {
  const { stdout, error } = spawnSync('pgrep', ['-P', parents.join()], { encoding: 'utf8' });
  if (error) throw error;
  const children = stdout.split('\n').filter(Boolean);
  return children.length > 0 ? [...children, ...processesUnder(...children)] : [];
}

function cpuOf(pid) {
  try {
    if (fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('flood-agent')) return 0;
    const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11);
    return (Number(user) + Number(system)) * TICK_MS;
  } catch {
    return 0;
  }
}

/** The share of one core, in percent, that editor and browser use during `task`. It reads /proc, so it needs Linux. */
export async function cpuShare(task) {
  if (process.platform !== 'linux') return NaN;
  const pids = processesUnder(process.pid);
  const before = pids.map(cpuOf);
  const ms = await timed(task);
  return (100 * pids.reduce((sum, pid, n) => sum + Math.max(0, cpuOf(pid) - before[n]), 0)) / ms;
}

/** The longest time for which a frame's timers could not run during `task`. */
export async function longestStall(frame, task) {
  const watch = await frame.evaluateHandle(() => {
    let [last, longest] = [performance.now(), 0];
    const timer = setInterval(() => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    }, 10);
    return () => (clearInterval(timer), Math.max(longest, performance.now() - last));
  });
  await task();
  return watch.evaluate((stop) => stop());
}

/** Starts to watch a frame. The result resolves to the time of the first paint with `text` in a `selector`. */
export async function watchFor(frame, selector, text = '') {
  const watch = await frame.evaluateHandle(
    ([wanted, words]) => {
      const { promise, resolve, reject } = Promise.withResolvers();
      const observer = new MutationObserver(() => {
        const isIt = (element) => element.textContent.includes(words) && element.checkVisibility();
        if (![...document.querySelectorAll(wanted)].some(isIt)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
      setTimeout(() => reject(new Error(`No ${wanted} showed "${words}".`)), 60_000);
      return { promise };
    },
    [selector, text],
  );
  return () => watch.evaluate(({ promise }) => promise);
}

/** Starts to listen in a frame. The result gives the time of the latest `event`. */
export async function timeOf(frame, event) {
  const heard = await frame.evaluateHandle((type) => {
    const latest = {};
    addEventListener(type, () => (latest.time = Date.now()), { capture: true });
    return latest;
  }, event);
  return () => heard.evaluate(({ time }) => time);
}
