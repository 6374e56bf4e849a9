export const CONTEXT_LIMITS = {
  /** Text that goes inside a prompt, in characters. Anything longer goes as a link, or is cut if it has no file. */
  text: 100_000,
  /** An image that goes inside a prompt, in bytes. As base64 it is 5 MB, the most that some models take. */
  image: 3_750_000,
  /** Chips on one message. */
  attachments: 50,
  problems: 200,
  /** Rows that `@` offers. */
  mentions: 20,
} as const;
