// Which parts of a credential file must not show in output. Masking `postgres` or `3000` everywhere would garble
// ordinary code, so a weak value is hidden only behind its name, and a plainly harmless one not at all.
import type { Secret } from '../host/secret-finder.ts';

export const SECRET_WORD =
  /key|token|secret|pass|pwd|(^|_)(pw|pin|pat|otp)(_|$)|auth(?!or)|credential|private|salt|cookie|dsn/i;
/** `SESSION_COOKIE_NAME` and `AUTH_PROVIDER` only describe a secret, and their values are all over the source. */
const DESCRIPTIVE =
  /[_.-](name|id|prefix|suffix|provider|type|header|domain|host|server|path|file|dir|alg(orithm)?|method|mode|driver|strategy|issuer|audience|scopes?|realm|region|user(name)?|email|field|table|bucket|keyspace|policy|version)$/i;

const ASSIGNED = String.raw`^[ \t#\ufeff]*(?:export[ \t]+)?(?<before>(?<name>[\w.-]+)[ \t]*[=:][ \t]*`;
/** Lines that are commented out count too. A value with no `name` is a password. */
const FORMS = [
  new RegExp(String.raw`${ASSIGNED}(?<quote>["'\x60]))(?<value>(?:\\.|[^\\\n]){1,4000}?)(?:\k<quote>|$)`, 'gm'),
  new RegExp(String.raw`${ASSIGNED})(?<value>(?!//)[^\s"'\x60#]\S*(?:[ \t]{1,9}[^\s#]\S*){0,20})`, 'gm'),
  /(?<before>"(?<name>[\w.-]+)"[ \t]*:[ \t]*")(?<value>(?:\\.|[^"\\\n]){1,4000})"/g,
  // A URL's login, .netrc, .pgpass, and a file that holds nothing but the key.
  /(?<before>:\/\/[^\s/:@]*:)(?<value>[^\s/]+)@/g,
  /(?:^|\b(?:login|machine)[ \t]+\S{1,200}[ \t])[ \t]*(?<before>password[ \t]+)(?<value>[^\s=:]\S*)/gm,
  /^[\w.*-]+:[\d*]+:[^:\n]+(?<before>:[^:\n]+:)(?<value>\S+)/gm,
  /^(?<value>[^\s=:]+)\s*$/g,
];

const LONGEST_VALUE = 4000;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*/g;
const LONG_WORD = /[\w+/-]{16,4000}/g;
const CHANGE_OF_KIND = /[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]/g;
/** A switch, a number, a duration, a path, an address with no login, or another variable. */
const SETTING = /^(true|false|null|none|[\d.]{1,5}[a-z]{0,2}|(\w+:\/|[.~]{0,2})\/[\w.:/-]*|\$\{?[A-Z_]+\}?)$/i;
/** Harmless unless its name says otherwise: a word, a number, or something made of other variables. */
const PLAIN = /^[A-Za-z][a-z]*$|^[\d.]+$|\$[A-Z{(]/;

const looksRandom = (word: string): boolean => (word.match(CHANGE_OF_KIND)?.length ?? 0) >= 4;

/** Too unusual to turn up in other text by chance. */
const standsOut = (value: string): boolean => value.length >= 12 || (value.length >= 8 && /[^a-z_-]/i.test(value));

function secretOf({ name, before = '', value = '' }: Record<string, string | undefined>): Secret[] {
  // The words of a longer one are found as tokens.
  if (value.length > LONGEST_VALUE || SETTING.test(value)) return [];
  const isSecret = name === undefined || (SECRET_WORD.test(name) && !DESCRIPTIVE.test(name));
  if (isSecret && standsOut(value)) return [{ before: '', value }];
  return before && (isSecret || !PLAIN.test(value)) ? [{ before, value }] : [];
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** `template` is the text of the `.env.example` beside it, whose values are placeholders. */
export function secretsIn(file: string, template: string): Secret[] {
  const text = file.replace(CERTIFICATE, '');
  const found = FORMS.flatMap((form) => Array.from(text.matchAll(form), ({ groups = {} }) => groups));
  const names = new Set(found.map(({ name }) => name));
  const tokens = (text.replaceAll('\\n', '\n').match(LONG_WORD) ?? []).filter(
    (word) => looksRandom(word) && !names.has(word),
  );
  const placeholders = new Set(template ? secretsIn(template, '').map(({ value }) => value) : []);
  return [...found.flatMap(secretOf), ...tokens.map((value) => ({ before: '', value }))]
    .filter(({ value }) => !placeholders.has(value))
    .flatMap((secret) => [secret, { before: inJson(secret.before), value: inJson(secret.value) }]);
}
