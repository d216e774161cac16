// Which values are secrets, and the forms in which output can hold one.
import { SECRET_WORD } from '../policy/secret-values.ts';
import type { Values } from './vault.ts';

/** Anything shorter turns up in ordinary text by chance, and masking it there would give it away. */
export const SHORTEST_MASKED = 6;
const SHORTEST_LINE = 12;

const PLAIN_FORMS = [
  /^$/,
  /^v?\d{1,5}(\.\d{1,3}){0,3}$/,
  // production, eu-west-1, Europe/Paris, en_US.UTF-8, Hello world
  /^([A-Z]?[a-z]{1,11}|[A-Z]{1,8})([-_./, ]([A-Z]?[a-z]{1,11}|[A-Z]{1,8}|\d{1,2})){0,2}(-\d)?$/,
  // An address with no login, path or query.
  /^[a-z]+:\/\/[a-z\d.-]+(:\d+)?\/?$/,
  /^(~|\$HOME|\.{0,2})(\/[a-z._-]{1,20}\d{0,2})+\/?$/,
];

/** A wrong guess must hide too much rather than too little, so only what is plainly harmless is not a secret. */
export function looksHarmless(name: string, value: string): boolean {
  if (name === 'PATH') return true;
  return !SECRET_WORD.test(name) && !SECRET_WORD.test(value) && PLAIN_FORMS.some((form) => form.test(value));
}

export const isTooShortToMask = (value: string): boolean => value !== '' && value.trim().length < SHORTEST_MASKED;

function formsOf(name: string, value: string): string[] {
  if (!value.trim()) return [];
  if (isTooShortToMask(value)) return [`${name}=${value}`];
  const bytes = Buffer.from(value);
  // The last characters of base64 depend on what follows, such as the newline of `echo`.
  const base64 = bytes.toString('base64', 0, bytes.length - (bytes.length % 3));
  const lines = value.split('\n').filter((line) => line.trim().length >= SHORTEST_LINE && !line.startsWith('-----'));
  const password = /:\/\/[^/:@\s]*:([^/\s]+)@/.exec(value)?.[1] ?? '';
  const escaped = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())];
  return [value, ...lines, password, ...escaped, ...(base64.match(/.{1,76}/g) ?? [])];
}

export function textsToMask(secrets: Values): string[] {
  return Object.entries(secrets).flatMap(([name, value]) => formsOf(name, value));
}
