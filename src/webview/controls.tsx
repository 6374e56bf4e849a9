import type { ButtonHTMLAttributes, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { post } from './host.ts';

/** A codicon. Without a label it is decoration. */
export function Icon({ name, label }: { name: string; label?: string }): VNode {
  const className = `codicon codicon-${name}`;
  return label ? (
    <span class={className} role="img" aria-label={label} title={label} />
  ) : (
    <span class={className} aria-hidden="true" />
  );
}

type IconButtonProps = { icon: string; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon, label, ...attributes }: IconButtonProps): VNode {
  return <button class={`icon-button codicon codicon-${icon}`} aria-label={label} title={label} {...attributes} />;
}

export function CopyButton({ label, text }: { label: string; text: () => string }): VNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), 1200);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = (): void => {
    post({ type: 'copy', text: text() });
    setCopied(true);
  };
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={copy} />;
}

/** Whether a key belongs to an input method. The Enter that confirms its text may carry only code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
