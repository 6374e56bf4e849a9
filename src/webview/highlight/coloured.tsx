import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { withNextRender } from '../rendering.ts';
import { highlight } from './highlighter.ts';
import { palette } from './palette.ts';
import type { Token } from './tokenize.ts';

/** Code that only flies past is never coloured, and growing code is coloured in steps. */
const FIRST_DELAY_MS = 120;
const GROWTH_DELAY_MS = 250;

interface Props {
  language: string;
  code: string;
  context: () => string;
}

/** Shows code at once, and its colours when the worker has them. */
export function Coloured(props: Props): VNode {
  const { language, code } = props;
  const [done, setDone] = useState<{ code: string; tokens: Token[] }>();
  const latest = useRef(props);
  const timer = useRef<number | undefined>(undefined);
  latest.current = props;

  useLayoutEffect(() => {
    if (!language) return;
    const colour = async ({ code: whole, context }: Props): Promise<void> => {
      timer.current = undefined;
      // Half of a closing fence would vanish again, and take the colours with it.
      const code = whole.replace(/\n {0,3}[`~]+$/, '\n');
      const tokens = await highlight({ language, code, context: context() });
      withNextRender(() => setDone({ code, tokens }));
    };
    timer.current ??= setTimeout(() => void colour(latest.current), done ? GROWTH_DELAY_MS : FIRST_DELAY_MS);
  }, [code]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  const styles = palette.value;
  const coloured = useMemo(
    () => (
      <>
        {done?.tokens.map(([text, kind]) => (kind && styles[kind] ? <span style={styles[kind]}>{text}</span> : text))}
      </>
    ),
    [done, styles],
  );
  const usable = done !== undefined && code.startsWith(done.code);
  return (
    <pre>
      {usable && coloured}
      {usable ? code.slice(done.code.length) : code}
    </pre>
  );
}
