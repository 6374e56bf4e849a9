// Everything that passes between the extension host and a chat's webview.
import type { Failure, Remedy } from './failure.ts';
import type { PaletteReply, PaletteRequest } from './highlighting.ts';
import type { Patch } from './patch.ts';
import type { Entry, ThreadMeta } from './thread.ts';

export type ChatStatus = 'idle' | 'starting' | 'running' | 'waiting' | 'stopping';

export interface Chip {
  id: string;
  label: string;
  icon: string;
  /** Why the agent cannot take it. */
  problem?: string;
}

export interface ChatTab {
  id: string;
  title: string;
  agentName: string;
  status: ChatStatus;
  unread: boolean;
}

/** What a view shows beside the thread. None of it is part of the stored transcript. */
export interface ChatState {
  agentName: string;
  /** Who pays, in a few words. */
  billing: string;
  status: ChatStatus;
  /** The step of starting up that the agent is in, and since when (epoch ms). */
  stage: { label: string; since: number } | null;
  /** Set once a running turn has been silent for a while: when it last spoke (epoch ms). */
  quietSince: number | null;
  /** Why the agent could not be started, while no prompt has been sent to it. */
  startFailure: Failure | null;
  /** Titles of this chat's open permission requests and questions. */
  pending: string[];
  queue: { id: string; text: string }[];
  canSteer: boolean;
  chips: Chip[];
  following: boolean;
  /** A job's transcript has no composer. */
  readOnly: boolean;
  /** The chats that are open in the sidebar. Empty in an editor tab. */
  tabs: ChatTab[];
}

export interface Mention {
  /** Opaque to the view, which hands it back in `attach`. */
  key: string;
  label: string;
  description: string;
  icon: string;
}

export type HostMessage =
  /** Holds the entries from index `from` on. The view asks for those before with `earlier`. */
  | {
      type: 'snapshot';
      chatId: string;
      seq: number;
      meta: ThreadMeta;
      from: number;
      entries: Entry[];
      state: ChatState;
      draft: string;
      /** The latest prompts of the other open chats, newest first. */
      otherPrompts: string[];
    }
  /** `seq` is one more than the last; on a gap the view sends `ready` again. */
  | { type: 'patches'; seq: number; patches: Patch[] }
  /** Replaces the view's entries with the newest, when more have come in one frame than it could show. */
  | { type: 'tail'; seq: number; meta: ThreadMeta; from: number; entries: Entry[] }
  | { type: 'earlier'; from: number; entries: Entry[] }
  | { type: 'state'; state: Partial<ChatState> }
  | { type: 'mentions'; query: string; mentions: Mention[] }
  /** Adds text to the draft and puts the cursor there. */
  | { type: 'compose'; text: string }
  | { type: 'find' }
  /** The view answers `pong` at once, which tells the host that no word of typing is still on its way. */
  | { type: 'ping' }
  /** Answers `send` at once. */
  | { type: 'received' }
  | PaletteReply;

export type ViewMessage =
  | { type: 'ready' }
  | { type: 'pong' }
  | { type: 'earlier'; before: number }
  | { type: 'focus'; focused: boolean }
  /** Whether the user has scrolled up or selected text, so that a `tail` would take it away. */
  | { type: 'reading'; reading: boolean }
  /** Sent at once when the draft turns empty or not, and debounced in between. */
  | { type: 'draft'; chatId: string; text: string }
  | ChatAction
  | PaletteRequest;

/** Something that the user did in a chat. `at` is an entry's index. */
export type ChatAction =
  /** During a turn the message queues, unless it is to steer. */
  | { type: 'send'; text: string; steer?: boolean }
  | { type: 'stop' }
  | { type: 'stopSubagent'; at: number }
  | { type: 'queued'; id: string; action: 'edit' | 'remove' | 'sendNow' }
  | { type: 'rerun'; at: number; text: string }
  /** Opens the request of the tool call at `at`, or else the chat's next. */
  | { type: 'answer'; at?: number }
  | { type: 'remedy'; remedy: Remedy }
  | { type: 'pickAgent' }
  /** Opens a quick-pick for the option, or flips it if it is a switch. Without `id`, it asks which. */
  | { type: 'pickOption'; id?: string }
  | { type: 'follow'; following: boolean }
  | { type: 'showChat' | 'closeChat'; chatId: string }
  | { type: 'mention'; query: string }
  | { type: 'attach'; key: string }
  | { type: 'attachUris'; uris: string[] }
  /** A pasted or dropped file, in base64. */
  | { type: 'attachData'; name: string; mimeType: string; data: string }
  | { type: 'pickAttachment' }
  | { type: 'detach'; id: string }
  /** A web address, or a file path with an optional `:line` or `#Lline`. */
  | { type: 'openLink'; href: string }
  | { type: 'openLocation'; path: string; line?: number }
  | { type: 'openDiff'; at: number; path: string }
  | { type: 'openOutput'; at: number }
  | { type: 'openJob'; jobId: string }
  | { type: 'copy'; text: string }
  | { type: 'insertCode'; text: string }
  /** For the whole entry, or for the one file at `path`. */
  | { type: 'changes'; at: number; action: 'show' | 'keep' | 'undo' | 'redo'; path?: string }
  /** Puts the files back as they were before the user's message at `at`. */
  | { type: 'restore'; at: number };
