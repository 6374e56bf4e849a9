// All of the feature, loaded once a chat has been shown.
import type { Parley } from '../parley.ts';
import { Mentions } from './mentions.ts';
import { offerSelection } from './selection.ts';

export { addTerminalSelection, addToChat, attach, attachFiles, droppedUri } from './attach.ts';
export { follow } from './follow.ts';
export { refreshFiles } from './fresh-files.ts';
export { insertCode } from './insert.ts';
export { pastedAttachment } from './pasted.ts';
export { pickAttachment } from './pick.ts';

export function start(parley: Parley): Mentions {
  offerSelection(parley);
  return new Mentions(parley);
}
