// Files that are pasted or dropped become attachments.
import { signal } from '@preact/signals';
import { post } from '../host.ts';

const MAX_MEGABYTES = 20;
/** The editor's own list holds every dragged file, where the standard one may hold only the first. */
const URI_LISTS = ['application/vnd.code.uri-list', 'text/uri-list'];

/** Why the last file was not attached. */
export const refusal = signal('');

export function onPaste(event: ClipboardEvent): void {
  const data = event.clipboardData;
  // Office programs put a picture of the copied text beside the text itself.
  if (!data?.files.length || (data.types.includes('text/html') && data.types.includes('text/plain'))) return;
  event.preventDefault();
  attachFiles(data.files);
}

export function acceptDrops(): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const claim = (event: DragEvent): DataTransfer | undefined => {
    const data = event.dataTransfer;
    if (!data?.types.some((type) => type === 'Files' || URI_LISTS.includes(type))) return undefined;
    event.preventDefault();
    // Else the editor takes the drag over and opens the files.
    event.stopPropagation();
    return data;
  };
  const drop = (data: DataTransfer): void => {
    if (data.files.length > 0) return attachFiles(data.files);
    const list = URI_LISTS.map((type) => data.getData(type)).find(Boolean) ?? '';
    post({ type: 'attachUris', uris: list.split(/\r?\n/).filter((line) => line && !line.startsWith('#')) });
  };
  document.addEventListener('dragenter', claim, options);
  document.addEventListener('dragover', claim, options);
  document.addEventListener('drop', (event) => claim(event) && drop(event.dataTransfer as DataTransfer), options);
  return () => listening.abort();
}

function attachFiles(files: FileList): void {
  refusal.value = '';
  for (const file of files) {
    if (file.size > MAX_MEGABYTES * 1024 * 1024) {
      refusal.value = `${file.name} is over ${MAX_MEGABYTES} MB. Add it with @, for the agent to read from disk.`;
      continue;
    }
    const reader = new FileReader();
    reader.addEventListener('error', () => (refusal.value = `${file.name} could not be read. Add a folder with @.`));
    reader.addEventListener('load', () => {
      const data = (reader.result as string).split(',')[1] ?? '';
      post({ type: 'attachData', name: file.name, mimeType: file.type, data });
    });
    reader.readAsDataURL(file);
  }
}
