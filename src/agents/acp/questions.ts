import {
  CreateElicitationRequest,
  ElicitationPropertySchema as Property,
  MultiSelectItems,
  RequestError,
  type EnumOption,
} from '@agentclientprotocol/sdk';
import type { Field, Question } from '../../model/requests.ts';

export function fromElicitation(request: CreateElicitationRequest): Question {
  const { message } = request;
  if (CreateElicitationRequest.isUrl(request)) {
    if (!/^https?:\/\//i.test(request.url))
      throw RequestError.invalidParams(undefined, 'only web addresses are opened');
    return { message, fields: [], url: request.url };
  }
  if (!CreateElicitationRequest.isForm(request)) throw RequestError.invalidParams(undefined, 'unknown mode');
  const { properties = {}, required } = request.requestedSchema;
  return {
    message,
    fields: Object.entries(properties).map(([id, one]) => toField(id, one, required?.includes(id) ?? false)),
  };
}

function toField(id: string, property: Property, required: boolean): Field {
  const field = (
    known: { title?: string | null; description?: string | null; default?: Field['initial'] | null },
    type: Field['type'],
    [min, max]: (number | null | undefined)[] = [],
    choices: Field['choices'] = [],
  ): Field => ({
    id,
    required,
    type,
    choices,
    title: known.title ?? id,
    description: known.description ?? undefined,
    initial: known.default ?? undefined,
    min: min ?? undefined,
    max: max ?? undefined,
  });

  if (Property.isBoolean(property)) return field(property, 'boolean');
  if (Property.isNumber(property)) return field(property, 'number', [property.minimum, property.maximum]);
  if (Property.isInteger(property)) return field(property, 'integer', [property.minimum, property.maximum]);
  if (Property.isString(property)) {
    const offered = property.oneOf ?? property.enum;
    if (offered) return field(property, 'choice', [], offered.map(toChoice));
    return {
      ...field(property, 'text', [property.minLength, property.maxLength]),
      format: property.format ?? undefined,
    };
  }
  if (Property.isArray(property)) {
    const { items } = property;
    const offered = MultiSelectItems.isTitled(items) ? items.anyOf : MultiSelectItems.isString(items) ? items.enum : [];
    return field(property, 'choices', [property.minItems, property.maxItems], offered.map(toChoice));
  }
  throw RequestError.invalidParams(undefined, `the field "${id}" is of an unknown type`);
}

function toChoice(option: EnumOption | string): Field['choices'][number] {
  if (typeof option === 'string') return { value: option, name: option };
  return { value: option.const, name: option.title, description: option.description ?? undefined };
}
