import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { aimsAtCredentials, TYPICAL_NAMES } from '../credentials.ts';
import { readFinding, writeFinding } from '../files.ts';
import type { Finding, PolicyContext } from '../finding.ts';
import { MOST_PATH_PARTS, TooComplex } from '../limits.ts';
import { isGlob, isUnknown, UNKNOWN, withoutGlobMarks } from '../marks.ts';
import { fold, holds, holdsHomeCredentials, placeOf, routeFrom, shortPath, withSlashes } from '../places.ts';
import type { Touch } from '../programs/behaviour.ts';
import { FRESH_TEMPORARY } from '../programs/describe.ts';
import { SETTINGS_PATHS } from '../protected.ts';
import { nameMatcher } from '../wildcards.ts';

/** `confined`: this command line will run inside the sandbox. */
export type CommandContext = PolicyContext & { confined: boolean };

const DEVICE = /^(-|\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+))$/;
const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper)/;
const SYSTEM = /^(\/private)?\/(usr|bin|sbin|lib\w*|opt|etc|nix|sys|proc|System|Library|Applications)(\/|$)/;
const TEMPORARY = /^(\/private)?\/tmp(\/[^/]+|$)/;

export const homeOf = ({ confined, savedHome, home }: CommandContext): string => (confined && savedHome) || home;

/** As the kernel does it: `link/..` is the parent of the link's target. */
export function locate(folder: string, word: string, { realPath }: PolicyContext): string {
  const text = withSlashes(withoutGlobMarks(word));
  if (text.split('/').length > MOST_PATH_PARTS) throw new TooComplex();
  if (!text.includes('..')) return realPath(resolve(folder, text));
  const pieces = text.split(/(?<=^|\/)(?=\.\.(?:\/|$))/);
  return pieces.reduce((path, piece) => realPath(resolve(path, piece)), realPath(folder));
}

/** The sandbox has a /tmp of its own, but a workspace or home folder that lies under the real one shows through. */
export function isScratch(path: string, context: CommandContext): boolean {
  if (holds(FRESH_TEMPORARY, path.replace(/^\/private/, ''))) return true;
  const top = context.confined ? TEMPORARY.exec(path)?.[0] : undefined;
  const real = [context.root, context.home, context.personalFolder];
  return (
    top !== undefined && !real.some((folder) => holds(folder, path) || (!top.endsWith('/tmp') && holds(top, folder)))
  );
}

/** No letter or digit narrows it down: `*`, `.[!.]*`, `$name`. */
const isWild = (name: string): boolean =>
  /[*?[\uE000]/.test(name) && !/[^.*?\uE000]/.test(name.replace(/\[[^\]]{0,64}\]/g, ''));

/** Why deleting or moving this would be critical. */
function lossOf({ access, word }: Touch, path: string, context: CommandContext): string | undefined {
  const root = fold(context.root);
  if (access !== 'delete' && holds(fold(path), root)) return 'the whole workspace';
  const names = routeFrom(root, fold(path))?.split('/');
  if (!names) {
    const isTree = access === 'delete-tree' || (access === 'delete' && isWild(basename(path)));
    return isTree && !isScratch(path, context)
      ? `a tree outside the workspace (${shortPath(path, context)})`
      : undefined;
  }
  const [first = ''] = names;
  if (names.every(isWild) && isGlob(word)) return 'everything in the workspace';
  const couldBeAnywhere = first === UNKNOWN && (names.every(isWild) || !context.confined);
  if (access === 'delete-tree' && couldBeAnywhere) return 'a tree whose path is known only at run time';
  const own = first.startsWith('.') && ['.git', ...SETTINGS_PATHS].find(nameMatcher(first));
  return own && names.length === 1 && access !== 'delete' ? `the workspace's ${own}` : undefined;
}

function changeFinding(touch: Touch, path: string, context: CommandContext): Finding {
  const verb = touch.access === 'write' ? 'changes' : touch.access === 'move' ? 'moves' : 'deletes';
  const finding = writeFinding(path, context, verb);
  const subject = { kind: 'edit', path, tree: touch.access !== 'write' } as const;
  const loss = touch.access === 'write' ? undefined : lossOf(touch, path, context);
  if (loss) return { ...finding, subject, risk: 'critical', reason: `${verb} ${loss}` };
  if (DISK.test(path)) return { ...finding, risk: 'critical', reason: `overwrites a disk (${path})` };
  if (isScratch(path, context) && !touch.word.startsWith('..'))
    return { risk: 'read', reason: 'uses a temporary file', subject };
  return { ...finding, subject };
}

function lookFinding({ access, word, wouldPrint }: Touch, path: string, context: CommandContext): Finding {
  const finding = readFinding(path, context);
  const harmless: Finding = { risk: 'read', reason: 'only reads', subject: finding.subject };
  if (finding.risk === 'critical') {
    // `process.env` and `config.key` are more often code than files.
    if (access === 'mention' && /^\w[\w.]*$/.test(word) && !context.exists(path)) return harmless;
    // Leave for a program to load the file is not leave to print it.
    if (access !== 'list') return access === 'mention' ? { ...finding, reveals: undefined } : finding;
    return holds(context.root, path)
      ? harmless
      : { ...finding, reveals: undefined, risk: 'gated', reason: `lists ${shortPath(path, context)}` };
  }
  if (access === 'mention') {
    const isExposed = !context.confined && placeOf(path, context) === 'settings' && finding.risk !== 'read';
    return isExposed ? writeFinding(path, context, 'may change') : harmless;
  }
  if (access === 'search' && !context.confined && holdsHomeCredentials(path, context)) {
    return {
      ...finding,
      risk: 'critical',
      reason: `reads a folder that holds credentials (${shortPath(path, context)})`,
    };
  }
  // Models search this way all the time. A question would stall the work, and there is an easy way round.
  const secret = wouldPrint && TYPICAL_NAMES.find((name) => wouldPrint(name) && context.exists(join(path, name)));
  if (secret) {
    const reason = `would print lines of ${shortPath(join(path, secret), context)}; use the search tool, or exclude '${secret}*'`;
    return { ...finding, risk: 'critical', reason, mustRephrase: true };
  }
  const isSystem = context.confined && SYSTEM.test(path) && !holds(context.home, path);
  return isSystem || (isScratch(path, context) && !word.startsWith('..')) ? harmless : finding;
}

/** The sandbox's own, so using it needs no leave. Undefined for a path elsewhere. */
function savedHomeFinding(
  { access }: Touch,
  path: string,
  changes: boolean,
  context: CommandContext,
): Finding | undefined {
  const route = context.confined && context.savedHome ? routeFrom(context.savedHome, path) : undefined;
  if (route === undefined) return undefined;
  if (!changes) return { risk: 'read', reason: 'only reads', subject: { kind: 'read', path } };
  const subject = { kind: 'edit', path, tree: access !== 'write' } as const;
  const losesAll = access !== 'write' && (route === '' || route.split('/').every(isWild));
  if (losesAll) return { risk: 'critical', reason: "empties the environment's home folder", subject };
  return { risk: 'workspace', reason: `changes ~/${route}`, subject };
}

/** What it means for a command that runs in `folder` to touch a path in this way. */
export function touchFindings(touch: Touch, folder: string, context: CommandContext): Finding[] {
  const { access, word } = touch;
  if (word === '' || DEVICE.test(word)) return [];
  if (/^\/dev\/(tcp|udp)\//.test(word)) return [{ risk: 'gated', reason: 'uses the network', needs: ['network'] }];

  // Deleting or moving a link leaves its target alone.
  const name = basename(withoutGlobMarks(word));
  const takesLink = /^(delete|move)/.test(access) && !word.endsWith('/') && !/^\.\.?$/.test(name);
  const written = resolve(folder, withoutGlobMarks(word));
  const path = takesLink ? join(locate(folder, dirname(word), context), name) : locate(folder, word, context);
  const changes = !/^(list|read|search|mention)$/.test(access);
  const inSavedHome = savedHomeFinding(touch, path, changes, context);
  if (inSavedHome) return [inSavedHome];
  // A link named .env is as secret as its target.
  const paths = path !== written && placeOf(written, context) === 'credentials' ? [path, written] : [path];
  const findings = paths.map((each) => (changes ? changeFinding : lookFinding)(touch, each, context));
  if (access !== 'list' && (isGlob(word) || access === 'mention') && /[*?[]/.test(name) && aimsAtCredentials(name)) {
    if (isGlob(word) || /[a-z]{3}/.test(name))
      findings.push({
        risk: 'critical',
        reason: `${changes ? 'changes' : 'reads'} credentials (${name})`,
        reveals: access === 'read' ? path : undefined,
      });
  }
  return findings;
}

/**
 * Where entering a folder leads. Unlike the kernel, `cd` takes `..` back along the way that it came.
 * Once the folder is unknown, only an absolute path makes it known again.
 */
export function enter(folder: string, word: string, context: PolicyContext, as: 'cd' | 'kernel' = 'kernel'): string {
  if (isUnknown(folder) && !isAbsolute(word)) return folder;
  if (word.startsWith(UNKNOWN) || word === '-') return join(context.root, UNKNOWN);
  return as === 'cd' ? resolve(folder, withoutGlobMarks(word)) : locate(folder, word, context);
}
