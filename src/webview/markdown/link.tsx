import type { ComponentChildren, VNode } from 'preact';
import { post } from '../host.ts';
import { isSafeLink } from './links.ts';

/** Has no `href`, so that only the host, and never the browser or the editor's frame, acts on the address. */
export function Link({ href, children }: { href: string; children: ComponentChildren }): VNode {
  if (!isSafeLink(href)) return <>{children}</>;
  const open = (event: Event): void => {
    event.stopPropagation();
    post({ type: 'openLink', href });
  };
  return (
    <a role="link" tabIndex={0} title={href} onClick={open} onKeyDown={(event) => event.key === 'Enter' && open(event)}>
      {children}
    </a>
  );
}
