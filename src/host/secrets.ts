const MODEL_PROVIDERS =
  'DEVSTATION|OPENAI|AZURE_OPENAI|ANTHROPIC|OPENROUTER|GEMINI|GOOGLE|DEEPSEEK|GROQ|MISTRAL|XAI|OLLAMA|TAVILY|BRAVE|EXA|PARALLEL|DEVSTATION_SEARCH';
const SECRET_NAME = new RegExp(
  `^((${MODEL_PROVIDERS})_(API_KEY|AUTH_TOKEN|ADMIN_KEY)|(GITHUB|GH|GH_ENTERPRISE|GITHUB_ENTERPRISE|HF|CLAUDE_CODE_OAUTH|ZENTTY_PANE)_TOKEN)$`,
  'i',
);
// Shorter values are placeholders for local servers, such as "ollama". Masking them would mangle ordinary text.
const SHORTEST_SECRET = 12;

export const SECRET_MASK = '[secret hidden by devstation]';

export type Finder = { mask(text: string): string; unfinishedLength(text: string): number };

let ofFiles: Finder | undefined;
const secrets = new Set<string>();
let sorted: string[] | undefined;
for (const name of Object.keys(process.env)) if (SECRET_NAME.test(name)) registerSecret(process.env[name] ?? '');

export function registerSecret(value: string, shortest = SHORTEST_SECRET): void {
  if (value.trim().length < shortest) return;
  secrets.add(value.trim());
  sorted = undefined;
}

export const maskSecrets = (text: string): string => mask(text, 0);

/** The secrets of the workspace's own files. The user and the model may write them; only output must not show them. */
export function maskInOutput(finder: Finder | undefined): void {
  ofFiles = finder;
}

/** For what a tool or a command gives back. */
export const maskOutput = (text: string): string => ofFiles?.mask(maskSecrets(text)) ?? maskSecrets(text);

const KEY_SHAPES =
  /\b(?:(?:sk-|[sr]k_live_|gsk_|xai-|gh[pousr]_|github_pat_|glpat-|xox[abps]-|npm_|hf_|AIza)(?=[\w-]*[A-Z\d])[\w-]{16,}|AKIA[A-Z\d]{16})|(?<=:\/\/[^\s:/@]+:)[^\s/@]+(?=@)/g;

/** Also masks what only looks like a key or a URL's password. For typed text that is kept beyond its conversation. */
export const maskLikelyKeys = (text: string): string => maskSecrets(text).replace(KEY_SHAPES, SECRET_MASK);

/** For names and paths that must go on working, which can hold a short password such as "postgres" by chance. */
export const maskLongSecrets = (text: string): string => mask(text, SHORTEST_SECRET);

function mask(text: string, shortest: number): string {
  // Longest first, since one secret can hold another.
  sorted ??= [...secrets].sort((a, b) => b.length - a.length);
  for (const secret of sorted) {
    if (secret.length < shortest || !text.includes(secret)) continue;
    // Text is masked more than once, and a weak password can be a word of the mask.
    const parts = text.split(SECRET_MASK);
    text = parts.map((part) => part.replaceAll(secret, SECRET_MASK)).join(SECRET_MASK);
  }
  return text;
}

/** For text that arrives in pieces: how many characters at its end could be the start of a secret. */
export function unfinishedSecretLength(text: string): number {
  let longest = ofFiles?.unfinishedLength(text) ?? 0;
  for (const secret of secrets) {
    for (let length = Math.min(secret.length - 1, text.length); length > longest; length--) {
      if (text[text.length - length] === secret[0] && text.endsWith(secret.slice(0, length))) longest = length;
    }
  }
  return longest;
}

/** The environment for every child process: ours, less the keys and any variable that repeats one. */
export function childEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env as Record<string, string>);
  return Object.fromEntries(
    entries.filter(([name, value]) => !SECRET_NAME.test(name) && maskLongSecrets(value) === value),
  );
}
