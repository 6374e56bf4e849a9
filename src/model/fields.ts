import type { Field } from './requests.ts';

const FORMATS: Record<string, [isValid: (text: string) => boolean, example: string]> = {
  email: [(text) => /^[^\s@]+@[^\s@]+$/.test(text), 'an email address'],
  uri: [(text) => /^[a-z][a-z\d+.-]*:\S+$/i.test(text), 'an address such as https://example.com'],
  date: [(text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)), 'a date such as 2030-01-31'],
  'date-time': [(text) => text.includes('T') && !Number.isNaN(Date.parse(text)), 'a time such as 2030-01-31T09:00:00Z'],
};

/** Why typed text, or a list of choices, is no value for a form's field. */
export function problemWithValue(field: Field, value: string | string[]): string | undefined {
  if (value.length === 0) return field.required ? 'This needs an answer.' : undefined;
  const isNumber = field.type === 'number' || field.type === 'integer';
  const size = isNumber ? Number(value) : value.length;
  if (isNumber && (!Number.isFinite(size) || !String(value).trim())) return 'Enter a number.';
  if (field.type === 'integer' && !Number.isInteger(size)) return 'Enter a whole number.';
  const unit = isNumber ? '' : field.type === 'text' ? ' characters' : ' choices';
  if (size < (field.min ?? -Infinity)) return `At least ${field.min}${unit}.`;
  if (size > (field.max ?? Infinity)) return `At most ${field.max}${unit}.`;
  const format = FORMATS[field.format ?? ''];
  return format && !format[0](String(value)) ? `Enter ${format[1]}.` : undefined;
}
