// Finds a workspace's credential files and keeps their secrets masked in output.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../host/attempt.ts';
import { entriesOf, smallFile } from '../../host/lenient-read.ts';
import { createFinder, type Secret } from '../../host/secret-finder.ts';
import { maskInOutput } from '../../host/secrets.ts';
import { isCredentialName, TYPICAL_NAMES } from '../../policy/credentials.ts';
import { withSlashes } from '../../policy/places.ts';
import { secretsIn } from '../../policy/secret-values.ts';
import { matchesPath } from '../../policy/wildcards.ts';

const MOST_NAMES = 200_000;
const NAMES_BETWEEN_PAUSES = 2000;
const MOST_SECRETS = 20_000;
/** So many files, the shallowest, are looked at around every call. The others wait for the next search. */
const WATCHED = 40;
const OF_OTHERS = new Set(['.git', '.devstation', '.cache', 'node_modules', 'site-packages', '__pycache__']);
/** Mostly ordinary settings, so reading them asks nobody. */
const MAY_HOLD_TOKENS = ['.npmrc', '.envrc'];
const TEMPLATES = ['.env.example', '.env.sample', '.env.template'];

/** Shared by a process's conversations, as the mask is. A value stays after it has left its file, since logs keep it. */
const known = new Map<string, { stamp: string; secrets: Map<string, Secret> }>();
let count = 0;
let revealed: string[] = [];

function publish(): void {
  const files = [...known].map(([path, { secrets }]) => ({ path: withSlashes(path), secrets: [...secrets.values()] }));
  const open = files.filter(({ path }) => revealed.some((glob) => glob === path || matchesPath(glob, path)));
  const shown = new Set(open.flatMap(({ secrets }) => secrets.map(({ value }) => value)));
  const hidden = files.flatMap(({ secrets }) => secrets).filter(({ value }) => !shown.has(value));
  maskInOutput(hidden.length > 0 ? createFinder(hidden) : undefined);
}

/** Returns whether the file was new or had changed. */
function load(path: string): boolean {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  const stamp = stats ? `${stats.ctimeMs} ${stats.size}` : '';
  if (!stamp || stamp === known.get(path)?.stamp) return false;
  const secrets = known.get(path)?.secrets ?? new Map<string, Secret>();
  known.set(path, { stamp, secrets });
  if (count >= MOST_SECRETS) return false;
  const template = TEMPLATES.map((name) => smallFile(join(dirname(path), name))).join('\n');
  // Without its NULs, the UTF-16 that PowerShell writes is plain text.
  for (const secret of secretsIn(smallFile(path).replace(/\0|^\ufffd+/g, ''), template)) {
    const text = secret.before + secret.value;
    if (!secrets.has(text) && count++ < MOST_SECRETS) secrets.set(text, secret);
  }
  return true;
}

export function recheck(paths: string[]): void {
  if (paths.filter(load).length > 0) publish();
}

/** Shallowest first. Ignore files are not heeded, since they hide just these. Returns the paths to `recheck`. */
export async function searchCredentialFiles(root: string): Promise<string[]> {
  const found: string[] = [];
  const folders = [root];
  let names = 0;
  let pausedAt = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      names++;
      if (!entry.isDirectory()) {
        if (isCredentialName(entry.name) || MAY_HOLD_TOKENS.includes(entry.name)) found.push(join(folder, entry.name));
      } else if (!OF_OTHERS.has(entry.name)) folders.push(join(folder, entry.name));
    }
    if (names > MOST_NAMES) break;
    if (names - pausedAt < NAMES_BETWEEN_PAUSES) continue;
    pausedAt = names;
    await new Promise(setImmediate);
  }
  recheck(found);
  return [...new Set([...found.slice(0, WATCHED), ...TYPICAL_NAMES.map((name) => join(root, name))])];
}

/** Lets the values of these files through, until `conceal`. A path may hold wildcards. */
export function reveal(paths: string[]): void {
  revealed.push(...paths.map(withSlashes));
  publish();
}

export function conceal(): void {
  if (revealed.length === 0) return;
  revealed = [];
  publish();
}
