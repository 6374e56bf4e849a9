import type { VNode } from 'preact';
import type { ChangedFile, ChangesEntry } from '../../model/thread.ts';
import { Icon, IconButton } from '../controls.tsx';
import { baseName, count } from '../../model/format.ts';
import { post } from '../host.ts';
import { PAGE_LINES } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { LineCounts } from './diff.tsx';

const ROW_HEIGHT = 24;

const ACTIONS = {
  keep: { label: 'Keep', icon: 'check', appliesTo: ['open'] },
  undo: { label: 'Undo', icon: 'discard', appliesTo: ['open', 'kept'] },
  redo: { label: 'Redo', icon: 'redo', appliesTo: ['undone'] },
};

function actionsFor(files: ChangedFile[]): (keyof typeof ACTIONS)[] {
  const all = ['keep', 'undo', 'redo'] as const;
  return all.filter((action) => files.some(({ state }) => ACTIONS[action].appliesTo.includes(state)));
}

export function filesText(files: ChangedFile[]): string {
  return files.map(({ path }) => `${baseName(path)}\n${folderOf(path)}\n`).join('');
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.length - baseName(path).length - 1));
}

export function Changes({ at, entry: { files, folder } }: { at: number; entry: ChangesEntry }): VNode {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <div class="card changes">
      <div class="card-title aside">
        {count(files.length, 'file')} changed{folder && ` in ${folder}`}
        <LineCounts added={total('added')} removed={total('removed')} />
      </div>
      <div class="files scroller">
        <Paged
          pages={inPagesOf(PAGE_LINES, files)}
          seenFrom="start"
          height={(page) => page.length * ROW_HEIGHT}
          text={filesText}
        >
          {(page) => page.map((file) => <FileRow key={file.path} at={at} file={file} />)}
        </Paged>
      </div>
      <div class="buttons aside">
        <button class="button" onClick={() => post({ type: 'changes', at, action: 'show' })}>
          Show Changes
        </button>
        {actionsFor(files).map((action) => (
          <button class="button secondary" onClick={() => post({ type: 'changes', at, action })}>
            {ACTIONS[action].label}
          </button>
        ))}
      </div>
    </div>
  );
}

function FileRow({ at, file }: { at: number; file: ChangedFile }): VNode {
  const { path, change, state } = file;
  return (
    <div class="head changed-file" data-state={state}>
      <button class="line" title={path} onClick={() => post({ type: 'changes', at, action: 'show', path })}>
        <Icon name={change === 'deleted' ? 'diff-removed' : `diff-${change}`} label={change} />
        <span class="title name">{baseName(path)}</span>
        <span class="title folder">{folderOf(path)}</span>
        {state === 'open' ? <LineCounts {...file} /> : <span class="detail aside">{state}</span>}
      </button>
      {actionsFor([file]).map((action) => (
        <IconButton
          icon={ACTIONS[action].icon}
          label={`${ACTIONS[action].label} ${path}`}
          onClick={() => post({ type: 'changes', at, action, path })}
        />
      ))}
    </div>
  );
}
