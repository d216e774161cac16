import { posix } from 'node:path';
import { UserError } from '../host/errors.ts';
import type { CommandSubject, PolicyContext, Subject } from './finding.ts';
import { programName, withoutGlobMarks } from './marks.ts';
import { fold, holds, withSlashes } from './places.ts';
import { subcommandEnd } from './programs/options.ts';
import { matchesPath, matchesStars, partsMatcher } from './wildcards.ts';

/** An empty `pattern` covers everything of its kind. */
type Rule = { kind: Subject['kind']; pattern: string /** A command with no further words. */; exact?: boolean };

/** All that deny rules depend on. */
type Site = Pick<PolicyContext, 'deny' | 'root' | 'home' | 'realPath'>;

const KINDS = new Map<string, Rule['kind']>([
  ...(['shell', 'outside', 'read', 'edit', 'web'] as const).map((kind) => [kind, kind] as const),
  ...['search', 'grep', 'glob'].map((name) => [name, 'read'] as const),
  ...['write', 'multiedit', 'notebookedit'].map((name) => [name, 'edit'] as const),
  ['bash', 'shell'],
  ['webfetch', 'web'],
]);
/** Programs too, so alone and in lower case they are command rules. */
const ALSO_PROGRAMS = ['bash', 'grep'];

const commandPattern = (text: string): string => text.replace(/["']/g, '').replace(/\s+/g, ' ');

function parseRule(source: string): Rule {
  const text = source.trim();
  if (/^mcp__/i.test(text)) return { kind: 'mcp', pattern: text };
  const [, name = '', inner = ''] = /^(\w+)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  const kind = ALSO_PROGRAMS.includes(text) ? undefined : KINDS.get(name.toLowerCase());
  if (!kind) return { kind: 'shell', pattern: commandPattern(text).replace(/[: ]\*$/, '') || '""' };
  const pattern = inner.trim();
  if (kind === 'web') return { kind, pattern: pattern.replace(/^domain:\s*|^https?:\/\/|\/.*/gi, '').toLowerCase() };
  if (kind !== 'shell' && kind !== 'outside') return { kind, pattern };
  return { kind, pattern: commandPattern(pattern).replace(/[: ]\*$/, ''), exact: !/[: ]\*$/.test(pattern) };
}

function allowsCommand({ pattern, exact }: Rule, { variables, words, depth = 0, pinned }: CommandSubject): boolean {
  if (pinned && pattern.split(' ').length < variables.length + depth) return false;
  const text = commandPattern(withoutGlobMarks([...variables, ...words].join(' ')));
  return matchesStars(pattern, text) || (!exact && matchesStars(`${pattern} *`, text));
}

/** Looser than an allow rule: options may stand anywhere, so `git push` also stops `/usr/bin/git -C app push`. */
function deniesCommand(rule: Rule, subject: CommandSubject): boolean {
  if (allowsCommand(rule, { ...subject, variables: [], pinned: false })) return true;
  const [program = '', ...wanted] = rule.pattern.split(' ');
  const [name = '', ...args] = subject.words.map(withoutGlobMarks);
  if (!matchesStars(programName(program), programName(name))) return false;
  const isOption = (word: string): boolean => word.startsWith('-');
  const operands = wanted.filter((word) => !isOption(word)).map((word) => (arg: string) => matchesStars(word, arg));
  const shortOptions = args.filter((arg) => /^-\w+$/.test(arg)).join('');
  const hasOption = (option: string): boolean =>
    args.some((arg) => matchesStars(option, arg) || arg.startsWith(`${option}=`)) ||
    (/^-\w+$/.test(option) && [...option].every((letter) => shortOptions.includes(letter)));
  return subcommandEnd(args, operands) !== undefined && wanted.filter(isOption).every(hasOption);
}

/** As in .gitignore, a name with no slash fits at any depth. */
function absoluteGlob(pattern: string, { root, home }: Site): string {
  const glob = withSlashes(pattern).replace(/(?<=.)\/$/, '');
  if (/^~(\/|$)/.test(glob)) return withSlashes(home) + glob.slice(1);
  if (/^(\/|[a-z]:\/)/i.test(glob)) return posix.normalize(glob);
  return posix.join(withSlashes(root), glob.includes('/') || /^\.\.?$/.test(glob) ? glob : `**/${glob}`);
}

const coversPath = (glob: string, path: string): boolean => matchesPath(posix.join(glob, '**'), withSlashes(path));

function deniedGlobs(pattern: string, context: Site): string[] {
  // Claude Code reads `/src` from the project's root, so a deny rule holds in both senses.
  const globs = [pattern, `./${pattern}`].map((spelling) => absoluteGlob(spelling, context));
  // Subjects have their links resolved, so a rule that names a link has to follow it.
  const targets = globs.map((glob) => glob.replace(/^[^*?]+(?=\/|$)/, (fixed) => context.realPath(fixed)));
  return [...new Set([...globs, ...targets].map(fold))];
}

function deniesPath(pattern: string, path: string, tree: boolean, context: Site): boolean {
  return deniedGlobs(pattern, context).some(
    (glob) => coversPath(glob, fold(path)) || (tree && holds(fold(path), glob)),
  );
}

/** What `denyingRule` says about reading a file, prepared once for thousands of paths. */
export function deniedReads(context: Site): (path: string) => boolean {
  const matchers = context.deny
    .map(parseRule)
    .filter(({ kind }) => kind === 'read')
    .flatMap(({ pattern }) => (pattern ? deniedGlobs(pattern, context) : '**'))
    .map((glob) => partsMatcher(posix.join(glob, '**')));
  // Throws for a rule that is not understood.
  denyingRule({ kind: 'read', path: context.root }, context);
  if (matchers.length === 0) return () => false;
  return (path) => {
    const parts = withSlashes(fold(path)).split('/');
    return matchers.some((matches) => matches(parts));
  };
}

function matchesName({ kind, pattern }: Rule, name: string): boolean {
  return matchesStars(pattern, name) || (kind === 'mcp' && matchesStars(`${pattern}__*`, name));
}

/** Leave to edit a file includes reading it, and leave to run outside the sandbox includes running inside. */
const INCLUDED: Partial<Record<Subject['kind'], Subject['kind']>> = { edit: 'read', outside: 'shell' };

export function isAllowed(subject: Subject, context: PolicyContext): boolean {
  return context.allow.map(parseRule).some((rule) => {
    if (rule.kind !== subject.kind && INCLUDED[rule.kind] !== subject.kind) return false;
    if (!rule.pattern) return true;
    if ('words' in subject) return allowsCommand(rule, subject);
    if ('path' in subject) return coversPath(absoluteGlob(rule.pattern, context), subject.path);
    return matchesName(rule, subject.name);
  });
}

/** The deny rule that stops it, as the user wrote it. */
export function denyingRule(subject: Subject, context: Site): string | undefined {
  return context.deny.find((source) => {
    const rule = parseRule(source);
    // A mistyped allow rule only costs a question, but a mistyped deny rule would protect nothing.
    if (rule.kind === 'shell' && /^\w+ ?\(/.test(rule.pattern)) {
      const forms = '"git push", "read(secrets)", "edit(*.lock)", "web(example.com)" or "mcp__server"';
      throw new UserError('settings', `The deny rule "${source}" is not understood. Write it like ${forms}.`);
    }
    if (rule.kind !== subject.kind && rule.kind !== INCLUDED[subject.kind]) return false;
    if (!rule.pattern) return true;
    if ('words' in subject) return deniesCommand(rule, subject);
    if ('path' in subject) return deniesPath(rule.pattern, subject.path, subject.tree === true, context);
    return matchesName(rule, subject.name) || (rule.kind === 'web' && subject.name.endsWith(`.${rule.pattern}`));
  });
}
