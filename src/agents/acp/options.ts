// Agents offer their settings in three ways. Parley shows one list.
import type { SessionConfigOption, SessionConfigSelectOption, SessionModeState } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { OptionChoice, SessionOption } from '../../model/thread.ts';

export interface OfferedOptions {
  configOptions?: SessionConfigOption[] | null;
  modes?: SessionModeState | null;
  /** Never part of stable ACP, but some agents list their models only here. */
  models?: unknown;
}

export const MODE_OPTION = 'parley:mode';
export const MODEL_OPTION = 'parley:model';

const Models = z.object({
  currentModelId: z.string(),
  availableModels: z.array(z.object({ modelId: z.string(), name: z.string(), description: z.string().nullish() })),
});

export function fromOffered({ configOptions, modes, models }: OfferedOptions): SessionOption[] {
  const others: SessionOption[] = [];
  const listed = Models.safeParse(models).data;
  if (listed) {
    const choices = listed.availableModels.map(({ modelId, ...rest }) => choice({ value: modelId, ...rest }));
    others.push({ id: MODEL_OPTION, name: 'Model', category: 'model', value: listed.currentModelId, choices });
  }
  if (modes) {
    const choices = modes.availableModes.map(({ id, ...rest }) => choice({ value: id, ...rest }));
    others.push({ id: MODE_OPTION, name: 'Mode', category: 'mode', value: modes.currentModeId, choices });
  }
  return withOthers(fromConfig(configOptions ?? []), others);
}

/** Config options replace one another whole, and win over a mode or model that is offered in another way. */
export function withOthers(config: SessionOption[], earlier: SessionOption[]): SessionOption[] {
  const others = earlier.filter(({ id }) => id === MODE_OPTION || id === MODEL_OPTION);
  return [...config, ...others.filter((other) => !config.some(({ category }) => category === other.category))];
}

/** Of several options in one category, the first is the one that counts. */
export function withMode(options: SessionOption[], value: string): SessionOption[] {
  const mode = options.find(({ category }) => category === 'mode');
  return options.map((option) => (option === mode ? { ...option, value } : option));
}

export function fromConfig(options: SessionConfigOption[]): SessionOption[] {
  return options
    .filter(({ type }) => type === 'select' || type === 'boolean')
    .map((option) => ({
      id: option.id,
      name: option.name,
      description: option.description ?? undefined,
      category: option.category ?? option.id,
      value: option.currentValue,
      choices:
        option.type === 'boolean'
          ? []
          : option.options.flatMap((item) =>
              'group' in item ? item.options.map((inner) => ({ ...choice(inner), group: item.name })) : choice(item),
            ),
    }));
}

function choice({ value, name, description }: SessionConfigSelectOption): OptionChoice {
  return { value, name, description: description ?? undefined };
}
