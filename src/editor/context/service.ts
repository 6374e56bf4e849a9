// All of the feature, loaded with the first chat.
import type { Parley } from '../parley.ts';
import { offerSelection, refreshAttachedFiles } from './live-chips.ts';
import { Mentions } from './mentions.ts';

export { addTerminalSelection, addToChat, attach, attachFiles, droppedUri } from './attach.ts';
export { follow } from './follow.ts';
export { insertCode } from './insert.ts';
export { pastedAttachment } from './pasted.ts';
export { pickAttachment } from './pick.ts';

export function start(parley: Parley): Mentions {
  offerSelection(parley);
  refreshAttachedFiles(parley);
  return new Mentions(parley);
}
