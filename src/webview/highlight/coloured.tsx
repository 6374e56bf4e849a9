import type { ComponentChild, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { withNextRender } from '../rendering.ts';
import { highlight, themeId } from './highlighter.ts';
import type { Span } from './protocol.ts';

/** Code that only flies past is never coloured, and growing code is coloured in steps. */
const FIRST_DELAY_MS = 120;
const GROWTH_DELAY_MS = 400;

interface Props {
  language: string;
  code: string;
  context: () => string;
}

/** Shows code at once, and its colours when the worker has them. */
export function Coloured(props: Props): VNode {
  const { language, code } = props;
  const [done, setDone] = useState<{ code: string; spans: Span[] }>();
  const latest = useRef(props);
  const timer = useRef<number | undefined>(undefined);
  latest.current = props;

  useLayoutEffect(() => {
    if (!language) return;
    const colour = async ({ code: whole, context }: Props): Promise<void> => {
      timer.current = undefined;
      // Half of a closing fence would vanish again, and take the colours with it.
      const code = whole.replace(/\n {0,3}[`~]+$/, '\n');
      const spans = await highlight({ language, code, context: context() });
      if (spans) withNextRender(() => setDone({ code, spans }));
    };
    timer.current ??= setTimeout(() => void colour(latest.current), done ? GROWTH_DELAY_MS : FIRST_DELAY_MS);
  }, [code, themeId.value]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  const coloured = useMemo(() => <>{done?.spans.map(renderSpan)}</>, [done]);
  const usable = done !== undefined && code.startsWith(done.code);
  return (
    <pre>
      {usable && coloured}
      {usable ? code.slice(done.code.length) : code}
    </pre>
  );
}

function renderSpan({ text, colour, font }: Span): ComponentChild {
  if (!colour && !font) return text;
  const style = {
    color: colour,
    fontStyle: font & 1 ? 'italic' : undefined,
    fontWeight: font & 2 ? 'bold' : undefined,
    textDecoration: font & 4 ? 'underline' : undefined,
  };
  return <span style={style}>{text}</span>;
}
