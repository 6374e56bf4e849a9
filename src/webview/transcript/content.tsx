import type { VNode } from 'preact';
import type { Content } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { Link } from '../markdown/link.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { DiffView } from './diff.tsx';
import { Output } from './output.tsx';

/** Tools give plain text as often as Markdown, and plain text would lose its lines if read as Markdown. */
export function isMarkdown(text: string, isProse: boolean): boolean {
  return isProse || /^```/m.test(text);
}

interface Props {
  at: number;
  content: Content;
  isProse?: boolean;
}

export function ContentView({ at, content, isProse = true }: Props): VNode {
  switch (content.type) {
    case 'text':
      return isMarkdown(content.text, isProse) ? <Markdown text={content.text} /> : <Output text={content.text} />;
    case 'image':
      return <img src={`data:${content.mimeType};base64,${content.data}`} alt="Image from the agent" />;
    case 'audio':
      return <audio controls src={`data:${content.mimeType};base64,${content.data}`} />;
    case 'link':
      return <Resource uri={content.uri} name={content.name} />;
    case 'resource':
      return (
        <>
          <Resource uri={content.uri} name={content.uri} />
          <Output text={content.text} />
        </>
      );
    case 'diff':
      return <DiffView at={at} diff={content} />;
  }
}

function Resource({ uri, name }: { uri: string; name: string }): VNode {
  return (
    <div>
      <Link href={uri}>
        <Icon name="link" /> {name}
      </Link>
    </div>
  );
}
