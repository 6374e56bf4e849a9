import { messageOf } from '../../model/failure.ts';

const MAX_REDIRECTS = 10;

/** The body at `address`, up to `limit` bytes. `onProgress` gets a total of 0 if the server names none. */
export async function* download(
  address: string,
  limit: number,
  signal: AbortSignal,
  onProgress?: (bytes: number, total: number) => void,
): AsyncGenerator<Uint8Array> {
  let url = secure(address);
  try {
    let response = await fetch(url, { signal, redirect: 'manual' });
    // Followed here so that every hop is checked.
    for (let hops = 0; response.status >= 300 && response.headers.has('location') && hops < MAX_REDIRECTS; hops++) {
      await response.body?.cancel();
      url = secure(response.headers.get('location') ?? '', url);
      response = await fetch(url, { signal, redirect: 'manual' });
    }
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      throw new Error(`it answered ${response.status} ${response.statusText}`.trim());
    }
    const total = Number(response.headers.get('content-length'));
    let bytes = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      if (Math.max(bytes, total) > limit) throw new Error(`the file is larger than ${limit / 2 ** 20} MiB`);
      onProgress?.(bytes, total);
      yield chunk;
    }
  } catch (error) {
    const reason = messageOf((error as Error).cause ?? error) || messageOf(error);
    throw new Error(`The download from ${url.host} failed: ${reason.replace(/\.$/, '')}.`, { cause: error });
  }
}

/** Whatever is downloaded decides what program runs, so nobody on the way may be able to change it. */
function secure(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (!url) throw new Error(`"${address}" is not an address.`);
  if (url.username || url.password) throw new Error(`The address on ${url.host} must not hold a name or password.`);
  const loopback = ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  if (url.protocol === 'https:' || (url.protocol === 'http:' && loopback)) return url;
  throw new Error(`${url.protocol}//${url.host} is not an https address.`);
}
