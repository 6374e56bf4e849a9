// Answers each message with its tokens, in order.
import { type Code, tokenize } from './tokenize.ts';

addEventListener('message', ({ data }: MessageEvent<Code>) => postMessage(tokenize(data)));
