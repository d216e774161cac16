// A scheduler starts programs with almost no variables. A schedule keeps those that find tools and the model, and
// never one that may hold a secret.
import { delimiter } from 'node:path';
import { personalFolder } from '../host/paths.ts';
import { childEnvironment } from '../host/secrets.ts';
import { SETTINGS } from '../host/settings-schema.ts';
import { pathFolders } from '../host/shell/programs.ts';
import { urlVariableOf } from '../providers/exported.ts';
import { PROVIDERS } from '../providers/presets.ts';

type Environment = Record<string, string>;

const GENERAL = new RegExp(
  `^(${[
    'HOME|USER|LOGNAME|SHELL|LANG|LC_[A-Z]+|TZ|XDG_[A-Z]+_(HOME|DIR)|DBUS_SESSION_BUS_ADDRESS',
    '(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)',
    '(JAVA|CARGO|RUSTUP|PNPM|VOLTA|ANDROID)_HOME|GO(PATH|ROOT)|(PYENV|DOTNET)_ROOT',
    'SystemRoot|SystemDrive|ComSpec|PATHEXT|USERPROFILE|USERNAME|(LOCAL)?APPDATA|ProgramFiles|ProgramData|TEMP|TMP',
  ].join('|')})$`,
  'i',
);
const CREDENTIALS = /^(\w+:\/\/)?[^/]+@|^\w+:\/\/.*\?/;

function keptNames(): string[] {
  const model = [...Object.values(SETTINGS).map(({ variable }) => variable), ...PROVIDERS.map(urlVariableOf)];
  return Object.keys(process.env).filter((name) => GENERAL.test(name) || model.includes(name));
}

/** `withheld` names the variables that would be kept if they held no password. */
export function captureEnvironment(): { environment: Environment; withheld: string[] } {
  const harmless = childEnvironment();
  const environment: Environment = { PATH: pathFolders().join(delimiter) };
  const withheld: string[] = [];
  for (const name of keptNames()) {
    const value = harmless[name];
    if (value === undefined || (/PROXY|URL|BASE|HOST/i.test(name) && CREDENTIALS.test(value))) withheld.push(name);
    else environment[name] = value;
  }
  return { environment, withheld };
}

export const runEnvironment = (stored: Environment): Environment => ({ ...stored, DEVSTATION_HOME: personalFolder() });

/** A run's environment as it would be if it had this shell's keys too. */
export function withExportedKeys(stored: Environment): Environment {
  const kept = keptNames();
  const rest = Object.entries(process.env as Environment).filter(([name]) => !kept.includes(name));
  return { ...Object.fromEntries(rest), ...runEnvironment(stored) };
}

/** Holds only until `read` first waits, so nothing else in the process sees it. */
export function within<Result>(environment: Environment, read: () => Result): Result {
  const own = process.env;
  process.env = environment;
  try {
    return read();
  } finally {
    process.env = own;
  }
}
