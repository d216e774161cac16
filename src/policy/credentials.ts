import { nameMatcher } from './wildcards.ts';

// Every ending but "mple" and "late", which leaves out .env.example, .env.sample and .env.template.
// ripgrep has no way to make an exception to an exclusion.
const NOT_A_TEMPLATE = ['[!e]', '[!lt]e', '[!p]le', '[!m]ple', '[!a]te', '[!l]ate'];

/** The names of files that hold secrets, in lower case. For ripgrep: `--iglob '!GLOB'`. */
export const CREDENTIAL_GLOBS = [
  '.env',
  ...NOT_A_TEMPLATE.map((ending) => `.env.*${ending}`),
  '?*.env',
  '.dev.vars',
  ...['pem', 'key', 'p12', 'pfx', 'ppk', 'jks', 'keystore'].map((extension) => `?*.${extension}`),
  ...['rsa', 'dsa', 'ecdsa', 'ed25519', 'ecdsa_sk', 'ed25519_sk'].map((kind) => `id_${kind}`),
  '.netrc',
  '_netrc',
  '.pgpass',
  '.pypirc',
  '.git-credentials',
  'credentials.json',
];

/** Files and folders, from the home folder, where programs keep keys and tokens. The sandbox hides them. */
export const HOME_CREDENTIALS = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.pgpass',
  '.my.cnf',
  '.git-credentials',
  '.vault-token',
  '.password-store',
  '.bash_history',
  '.zsh_history',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.terraform.d/credentials.tfrc.json',
  '.cache/huggingface/token',
  '.config/gcloud',
  '.config/gh',
  '.config/glab-cli',
  '.config/git/credentials',
  '.config/github-copilot',
  '.config/op',
  '.config/rclone',
  '.config/google-chrome',
  '.config/chromium',
  '.mozilla',
  '.local/share/keyrings',
  '.local/share/opencode/auth.json',
  '.claude.json',
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.gemini/oauth_creds.json',
  '.pi/agent/auth.json',
  '.devstation/credentials.json',
  'Library/Keychains',
  'Library/Cookies',
];

const ANY_STEM = '?*.';
const asPattern = (globs: string[]): string =>
  globs.join('|').replace(/[.*!]/g, (sign) => ({ '.': '\\.', '*': '.*' })[sign] ?? '^');
const EXTENSIONS = CREDENTIAL_GLOBS.flatMap((glob) => (glob.startsWith(ANY_STEM) ? glob.slice(ANY_STEM.length) : []));
const WHOLE_NAMES = CREDENTIAL_GLOBS.filter((glob) => !glob.startsWith(ANY_STEM));
// These globs are our own and hold one star at most, so a regular expression is safe, and quicker.
const CREDENTIAL_NAME = new RegExp(`^(?:${asPattern(WHOLE_NAMES)}|.+\\.(?:${asPattern(EXTENSIONS)}))$`, 'is');

export const TYPICAL_NAMES = [
  '.env',
  '.env.local',
  '.env.development',
  '.env.production',
  'id_rsa',
  'id_ed25519',
  '.netrc',
];

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);

/** Checkpoints keep copies of files, `.env` among them, under names that do not tell which. */
export const isCheckpointCopy = (path: string): boolean =>
  /\.devstation[/\\]checkpoints[/\\]objects([/\\]|$)/i.test(path);

/** Whether a shell glob picks out credential files, as `.e*` and `*.pem` do and a bare `*` does not. */
export function aimsAtCredentials(glob: string): boolean {
  if (/^[*?]*$/.test(glob)) return false;
  const matches = nameMatcher(glob.toLowerCase());
  const candidates = TYPICAL_NAMES.filter((name) => name.startsWith('.') === glob.startsWith('.'));
  return candidates.some(matches) || (!glob.endsWith('*') && isCredentialName(glob));
}
