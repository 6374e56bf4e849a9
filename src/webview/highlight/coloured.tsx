// Shows code at once, and its colours when the worker has them.
import type { ComponentChildren, VNode } from 'preact';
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
  context?: () => string;
}

export function Coloured(props: Props): VNode {
  const done = useTokens(props);
  const coloured = useMemo(() => <>{done && renderColours(done.tokens)}</>, [done, palette.value]);
  return (
    <pre>
      {done && coloured}
      {props.code.slice(done?.code.length)}
    </pre>
  );
}

/** The tokens of as much of the code as has been cut so far. */
export function useTokens(props: Props): { code: string; tokens: Token[] } | undefined {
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
      const tokens = await highlight({ language, code, context: context?.() ?? '' });
      withNextRender(() => setDone({ code, tokens }));
    };
    timer.current ??= setTimeout(() => void colour(latest.current), done ? GROWTH_DELAY_MS : FIRST_DELAY_MS);
  }, [code]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  return done && code.startsWith(done.code) ? done : undefined;
}

export function renderColours(tokens: Token[]): ComponentChildren {
  return tokens.map(([text, kind]) => {
    const style = kind && palette.value[kind];
    return style ? <span style={style}>{text}</span> : text;
  });
}
