// What the flags and the input of `env create` and `env update` ask for.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../host/errors.ts';
import { readText } from '../host/text.ts';
import { parseDotenv } from './dotenv.ts';
import { isTooShortToMask, looksHarmless, SHORTEST_MASKED } from './secrecy.ts';
import type { Change } from './store.ts';
import type { Values } from './vault.ts';

type Request = {
  flags: Record<string, string | boolean | undefined>;
  cwd: string;
  piped: string;
};

const VARIABLE = /^(?!__proto__$|constructor$|prototype$)[A-Za-z_]\w*$/;
const RESERVED = /^(HOME|TMPDIR|PWD|E?UID|PPID|(BASH|SHELL)OPTS|DEVSTATION_JOB_\w*)$/;
// Linux starts no program that has a variable of 128 KiB.
const LONGEST_VALUE = 100_000;

const listOf = (flag: Request['flags'][string]): string[] => (typeof flag === 'string' ? flag.split('\0') : []);

async function fileText(cwd: string, path: string): Promise<string> {
  const text = await readText(resolve(cwd, path));
  if (text === undefined) throw new UserError('file', `There is no file ${path}. Check the path.`);
  return text;
}

function pairsOf({ flags }: Request, flag: string): Values {
  const pairs: [string, string][] = [];
  for (const pair of listOf(flags[flag])) {
    const [name = '', ...rest] = pair.split('=');
    // What is not a name may be the secret itself, so it is not repeated.
    if (!VARIABLE.test(name))
      throw new UserError('usage', `--${flag} takes NAME=value, with letters, digits and _ in the name.`);
    const value = rest.length > 0 ? rest.join('=') : process.env[name];
    if (typeof value !== 'string')
      throw new UserError('usage', `--${flag} needs NAME=value, or the name of an exported variable.`);
    pairs.push([name, value]);
  }
  return Object.fromEntries(pairs);
}

async function initOf({ flags: { init, 'no-init': none }, cwd }: Request): Promise<string | undefined> {
  if (init && none) throw new UserError('usage', 'Give --init or --no-init, not both.');
  if (typeof init !== 'string') return none ? '' : undefined;
  const isFile = /^\S*(\/\S*|\.(ba)?sh)$/.test(init) || existsSync(resolve(cwd, init));
  return (isFile ? await fileText(cwd, init) : init).replaceAll('\r\n', '\n').trim();
}

function checkValue(name: string, value: string): void {
  if (!VARIABLE.test(name)) {
    throw new UserError('usage', `${name} cannot be a variable. Use letters, digits and _, with no digit first.`);
  }
  if (value.includes('\0') || Buffer.byteLength(value) > LONGEST_VALUE) {
    throw new UserError('usage', `${name} must be text of at most 100 kB. Keep anything else in a file.`);
  }
}

/** Flags win over a file, and a file over stdin. `notes` are for the user. */
export async function readChange(request: Request): Promise<{ change: Change; notes: string[] }> {
  const { flags, cwd, piped } = request;
  const file = typeof flags.from === 'string' && flags.from !== '-' ? flags.from : undefined;
  const fromFile = file ? parseDotenv(await fileText(cwd, file), file) : {};
  const unsorted = { ...parseDotenv(piped, 'the input'), ...fromFile, ...pairsOf(request, 'set') };
  const plain = pairsOf(request, 'var');
  const secret = pairsOf(request, 'secret');
  const change: Change = {
    variables: {},
    secrets: {},
    guessed: [],
    unset: listOf(flags.unset),
    init: await initOf(request),
  };
  const notes: string[] = [];
  for (const [name, value] of Object.entries({ ...unsorted, ...plain, ...secret })) {
    checkValue(name, value);
    if (RESERVED.test(name)) notes.push(`${name} was left out: the sandbox or the shell sets it.`);
    else if (Object.hasOwn(secret, name) || !(Object.hasOwn(plain, name) || looksHarmless(name, value)))
      change.secrets[name] = value;
    else {
      change.variables[name] = value;
      if (!Object.hasOwn(plain, name)) change.guessed.push(name);
    }
  }
  return { change, notes };
}

function weaknessOf(name: string, value: string): string | string[] {
  if (isTooShortToMask(value)) {
    return `${name} has under ${SHORTEST_MASKED} characters, so it is masked only in "${name}=…". Use a longer secret.`;
  }
  if (!/^[a-z]{1,11}$/i.test(value)) return [];
  return `${name} looks like an ordinary word, which will be masked in code too. If it is no secret, set it with --var.`;
}

export function weakSecretNotes({ variables, secrets }: Change, secretNames: string[]): string[] {
  const given = Object.entries({ ...variables, ...secrets });
  return given.flatMap(([name, value]) => (secretNames.includes(name) ? weaknessOf(name, value) : []));
}
