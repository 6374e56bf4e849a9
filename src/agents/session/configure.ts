import { FailureError, failureOf } from '../../model/failure.ts';
import type { SessionOption, ThreadMeta } from '../../model/thread.ts';
import type { Conversation } from '../acp/conversation.ts';
import type { SessionSetup } from './setup.ts';

type Value = SessionOption['value'];

export function valuesOf(options: SessionOption[]): Record<string, Value> {
  return Object.fromEntries(options.map(({ id, value }) => [id, value]));
}

/**
 * Puts a newly opened conversation in the model and mode that it is meant to have, or throws: going on with another
 * model could cost more, and with another mode could write without asking. Returns warnings about lesser options.
 */
export async function configure(conversation: Conversation, setup: SessionSetup, meta: ThreadMeta): Promise<string[]> {
  const { launch } = conversation;
  const remembered = meta.sessionId ? valuesOf(meta.options) : meta.picked;
  const askingMode = launch.mode ?? launch.dialect.askingMode;
  const defaults: Record<string, string | undefined> = {
    model: setup.model ?? launch.model,
    thought_level: setup.effort,
    mode: setup.mode ?? askingMode,
  };
  const ofCategory = (wanted: string): SessionOption | undefined =>
    conversation.options.find(({ category }) => category === wanted);
  // Of several options in one category, the first is the one that counts.
  const roleOf = ({ id, category }: SessionOption): string => (ofCategory(category)?.id === id ? category : '');
  const wantedOf = (option: SessionOption): Value | undefined =>
    launch.lock && roleOf(option) === 'mode' ? askingMode : (remembered[option.id] ?? defaults[roleOf(option)]);
  const warnings: string[] = [];

  // The model goes first because it decides which efforts and modes there are.
  const model = ofCategory('model');
  if (model) {
    await apply(conversation, model, wantedOf(model)).catch((error: unknown) => {
      const { cause, title, detail } = failureOf(error);
      if (cause !== 'other' && cause !== 'config') throw error;
      throw new FailureError({
        cause: 'config',
        title: `${launch.name} would not use the model "${wantedOf(model)}".`,
        advice: `It offers ${model.choices.map(({ value }) => value).join(', ')}.`,
        detail: detail ?? title,
        remedies: ['selectModel', 'showLog'],
      });
    });
  } else if (setup.model) warnings.push(`${launch.name} offers no choice of model, so "${setup.model}" was not set.`);
  if (setup.effort && !ofCategory('thought_level')) warnings.push(`${launch.name} offers no choice of effort.`);

  for (const option of conversation.options.filter((one) => roleOf(one) !== 'model' && roleOf(one) !== 'mode')) {
    await apply(conversation, option, wantedOf(option)).catch(() => {
      warnings.push(`${option.name} could not be set to "${wantedOf(option)}".`);
    });
  }

  const mode = ofCategory('mode');
  // A mode that the agent no longer offers falls back to the one that asks.
  const wantedMode =
    mode &&
    (mode.choices.some(({ value }) => value === remembered[mode.id]) || !(mode.id in remembered)
      ? wantedOf(mode)
      : askingMode);
  if (mode) await apply(conversation, mode, wantedMode);
  const expected = mode ? wantedMode && choiceOf(mode, wantedMode) : launch.lock && askingMode;
  if (expected && ofCategory('mode')?.value !== expected) {
    throw new FailureError({
      cause: 'refused',
      title: `${launch.name} did not switch to the mode "${expected}".`,
      advice: 'It might write without asking, so nothing was sent to it. Check the mode in its profile, or update it.',
      remedies: ['openSettings', 'showLog'],
    });
  }
  return warnings;
}

async function apply(conversation: Conversation, option: SessionOption, wanted: Value | undefined): Promise<void> {
  const value = wanted === undefined ? option.value : choiceOf(option, wanted);
  if (value !== option.value) await conversation.setOption(option.id, value);
}

/** People write the name that they see. What is not listed goes to the agent as it is, since it may know an alias. */
function choiceOf({ choices }: SessionOption, wanted: Value): Value {
  if (choices.some(({ value }) => value === wanted)) return wanted;
  return choices.find(({ name }) => name.toLowerCase() === String(wanted).toLowerCase())?.value ?? wanted;
}
