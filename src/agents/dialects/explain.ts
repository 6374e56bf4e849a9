// Turns an agent's error into what happened and what to do.
import type { Failure } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import { isRecord, valueAt } from '../config/check.ts';
import type { AgentError } from './dialect.ts';

const AUTH_REQUIRED = -32000;
const NOT_FOUND = -32002;
const QUOTA_EXCEEDED = -32003;
const NO_SUCH_METHOD = -32601;

export interface ErrorContext {
  name: string;
  /** The Google Cloud project, if the agent is on Vertex AI. */
  project?: string;
  withheld: string[];
  secrets: string[];
}

export function explain(error: AgentError, { name, project, withheld, secrets }: ErrorContext): Failure {
  const detail = mask(wordsOf(error), secrets) || undefined;
  const evidence = `${detail} ${textOf(valueAt(error.data, 'errorKind'))} status ${error.code}`;
  const says = (pattern: RegExp): boolean => pattern.test(evidence);
  const status = (code: number): boolean =>
    says(new RegExp(`(status|error|code|HTTP|rejected)\\W{1,3}${code}\\b`, 'i'));
  const failure = (
    cause: Failure['cause'],
    title: string,
    advice: string,
    ...remedies: Failure['remedies']
  ): Failure => ({
    cause,
    title,
    advice,
    detail,
    remedies,
  });
  const keptBack =
    withheld.length > 0
      ? ` Parley withheld ${withheld.join(', ')}, so that the profile alone decides who is billed. To use any of them, set it in the profile's env in parley.agents.`
      : '';
  const unauthenticated =
    error.code === AUTH_REQUIRED || status(401) || says(/invalid.api.key|API key not valid|not logged in/i);

  if (says(/cloud_credential_error|invalid_grant|invalid_rapt|default credentials/i) || (project && unauthenticated)) {
    const advice = `Log in with gcloud, then try again.${keptBack}`;
    return failure(
      'cloud-credentials',
      'Your Google Cloud credentials are missing or have expired.',
      advice,
      'cloudLogin',
      'retry',
    );
  }
  if (error.code === QUOTA_EXCEEDED || says(/billing_error|account_on_hold/)) {
    const resets = new Date(textOf(valueAt(error.data, 'resetsAt')));
    const when = Number.isNaN(resets.getTime()) ? 'Check your plan' : `It resets at ${resets.toLocaleString()}. Wait`;
    const advice = `${when}, or go on with another model or agent.`;
    return failure('rate-limit', `${name} has used up its quota or credit.`, advice, 'rescue', 'selectModel', 'retry');
  }
  if (says(/prompt is too long|out of room in the model|exceeds the (context window|maximum number of tokens)/i)) {
    const advice = 'Go on in a new session, which is given the end of the transcript, or choose a larger model.';
    return failure('other', `This conversation is too long for ${name}'s model.`, advice, 'newSession', 'selectModel');
  }
  // The process that the adapter keeps for this one session has ended.
  if (says(/(exited unexpectedly|session has ended)\. Please start a new session/)) {
    const advice = 'Your chat is kept. Try Again restarts the agent.';
    return { ...failure('crash', `${name} ended unexpectedly.`, advice, 'retry', 'showLog'), detail: undefined };
  }
  if (status(429) || says(/rate.?limit|usage limit|quota exceeded|resource.(has been )?exhausted|too many requests/i)) {
    const advice = 'Wait and try again, or go on with another model or agent.';
    return failure(
      'rate-limit',
      `${name} has reached a rate or usage limit.`,
      advice,
      'retry',
      'selectModel',
      'rescue',
    );
  }
  if (
    says(
      /newer version|version.{0,40}(or (newer|later|higher)|too old|no longer supported)|(upgrade|update) to the latest|unknown variant/i,
    )
  ) {
    const advice = 'Update it with Install Agent, or choose an older model.';
    return failure(
      'outdated',
      `This version of ${name} is too old for its model or its CLI.`,
      advice,
      'install',
      'selectModel',
    );
  }
  if (project && (status(403) || says(/PERMISSION_DENIED/))) {
    const advice =
      'Check that the Vertex AI API and the model are enabled there, and that you have the Vertex AI User role.';
    return failure(
      'config',
      `Google Cloud refused access to project ${project}.`,
      advice,
      'setUpVertex',
      'cloudLogin',
      'retry',
    );
  }
  if (unauthenticated || says(/authentication_failed|oauth_org_not_allowed/)) {
    return failure(
      'sign-in',
      `${name} needs you to sign in.`,
      `Sign in, then try again.${keptBack}`,
      'signIn',
      'retry',
    );
  }
  if (says(/model_not_found|model(?! provider).{0,80}(not found|not exist|not supported)/i)) {
    const advice = project
      ? 'Choose another, or enable this one for your project and region.'
      : 'Choose another model.';
    return failure(
      'config',
      `${name} cannot use this model.`,
      advice,
      'selectModel',
      project ? 'setUpVertex' : 'retry',
    );
  }
  if (
    (error.code === NOT_FOUND && valueAt(error.data, 'uri') === undefined) ||
    says(/no rollout found|invalid session identifier|session.{0,60}not found|no previous sessions/i)
  ) {
    return failure(
      'session-lost',
      `${name} no longer has this conversation.`,
      'Try Again looks for its stored copy. Or go on in a new session.',
      'retry',
      'newSession',
    );
  }
  if (error.code === NO_SUCH_METHOD) {
    return failure('outdated', `This version of ${name} cannot do that.`, 'A newer one may.', 'install', 'showLog');
  }
  if (says(/server_error|overloaded/i) || [500, 502, 503, 529].some(status)) {
    return failure(
      'other',
      `The service behind ${name} had an error.`,
      'This usually passes. Try again in a moment.',
      'retry',
      'rescue',
    );
  }
  return failure('other', `${name} reported an error.`, 'Try again. The log may say more.', 'retry', 'showLog');
}

/** The agent's own words, wherever it put them. */
function wordsOf({ code, message, data }: AgentError): string {
  const headline = textOf(message).replace(/^Internal error(: |$)|^Authentication required$|\[object Object\]/g, '');
  const more = code === QUOTA_EXCEEDED ? '' : textOf(data);
  return (headline.includes(more) ? headline : `${headline}\n${more}`).trim();
}

function textOf(value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'string') return value.startsWith('{') ? unwrap(value) : value.trim();
  if (!isRecord(value)) return JSON.stringify(value);
  const inner = value.details ?? value.message ?? value.error;
  if (inner != null) return textOf(inner);
  const { errorKind: _, ...rest } = value;
  return Object.keys(rest).length > 0 ? JSON.stringify(rest) : '';
}

/** Some agents pass on the provider's JSON reply as their message. */
function unwrap(text: string): string {
  try {
    return textOf(JSON.parse(text));
  } catch {
    return text;
  }
}
