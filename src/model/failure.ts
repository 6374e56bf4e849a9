export type FailureCause =
  | 'missing' // the program is not installed
  | 'config' // a setting is wrong or absent
  | 'refused' // Parley or the user would not let the agent start
  | 'sign-in'
  | 'cloud-credentials'
  | 'rate-limit'
  | 'outdated'
  | 'crash'
  | 'timeout'
  | 'session-lost'
  | 'other';

/** The buttons that can be offered beside a failure. */
export const REMEDY_TITLES = {
  retry: 'Try Again',
  showLog: 'Show Log',
  install: 'Install Agent',
  signIn: 'Sign In',
  setUpVertex: 'Set Up Vertex AI',
  cloudLogin: 'Log In to Google Cloud',
  openSettings: 'Open Settings',
  openFolder: 'Open Folder',
  trustWorkspace: 'Manage Workspace Trust',
  selectAgent: 'Select Agent',
  selectModel: 'Select Model',
  newSession: 'Continue in a New Session',
  rescue: 'Rescue with Another Agent',
};

export type Remedy = keyof typeof REMEDY_TITLES;

/** What happened and what to do about it. Every field is plain text. */
export interface Failure {
  cause: FailureCause;
  title: string;
  advice?: string;
  /** The program's own words, such as the tail of its stderr. */
  detail?: string;
  remedies: Remedy[];
}

export class FailureError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(describeFailure(failure));
    this.failure = failure;
  }
}

/** There is nothing for a command to work on. Nothing went wrong, so the user is only informed. */
export class Inapplicable extends Error {}

export function describeFailure({ title, advice, detail }: Failure): string {
  return [title, advice, detail].filter(Boolean).join('\n');
}

/** The agent's process died, or the one that it kept for the session did. */
export function isDeath({ cause }: Failure): boolean {
  return cause === 'crash' || cause === 'session-lost';
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message;
  return typeof error === 'string' ? error : JSON.stringify(error);
}

export function failureOf(error: unknown): Failure {
  if (error instanceof FailureError) return error.failure;
  return { cause: 'other', title: messageOf(error), remedies: ['retry', 'showLog'] };
}
