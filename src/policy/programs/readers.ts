import { couldBecomeOption, isGlob, isUnknown, withoutGlobMarks } from '../marks.ts';
import { nameMatcher } from '../wildcards.ts';
import { type Behaviour, type Call, mentions, READS_ONLY, type Touch, touching, unknownProgram } from './behaviour.ts';
import { type Options, readOptions } from './options.ts';
import { READERS, type Reader } from './readers-table.ts';

function printed({ program, args }: Call): string | undefined {
  const isPlain = !args.some((arg) => arg.startsWith('-') || arg.includes('\\'));
  return program === 'echo' && isPlain ? args.join(' ') : undefined;
}

/** grep takes `--include` and `--exclude`; ripgrep takes globs, with `!` to exclude. */
function filtersOf(options: Options): { included: string[]; excluded: string[] } {
  const globs = options.values('--include -g --glob --iglob').map(withoutGlobMarks);
  const negated = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return {
    included: globs.filter((glob) => !glob.startsWith('!')),
    excluded: [...options.values('--exclude').map(withoutGlobMarks), ...negated],
  };
}

function searches(reader: Reader, options: Options, folders: string[]): Touch[] {
  const { included, excluded } = filtersOf(options);
  const fits = (globs: string[], name: string): boolean => globs.some((glob) => nameMatcher(glob)(name));
  const wouldPrint = (name: string): boolean =>
    !reader.sparesSecrets?.(options) && !fits(excluded, name) && (included.length === 0 || fits(included, name));
  return [
    ...(folders.length > 0 ? folders : ['.']).map((word): Touch => ({ access: 'search', word, wouldPrint })),
    ...touching('mention', included),
  ];
}

function touchesOf(reader: Reader, options: Options, isSearch: boolean): Touch[] {
  const { access, patternUnless, writes = '', reads = '' } = reader;
  const operands = options.operands.slice(patternUnless && !options.has(patternUnless) ? 1 : 0);
  const written = [...options.values(writes), ...(reader.writesSecond ? operands.splice(1) : [])];
  return [
    ...(isSearch ? searches(reader, options, operands) : access ? touching(access, operands) : []),
    ...touching('read', options.values(reads)),
    ...touching('write', written),
  ];
}

/** A wildcard can match a link that leads outside, or a file named like an option. */
function isOpenEnded(arg: string, { access, unsafe }: Reader): boolean {
  if (isUnknown(arg)) return true;
  return access === 'read' ? isGlob(arg) && !/^--[\w-]+=/.test(arg) : unsafe !== undefined && couldBecomeOption(arg);
}

export function readerBehaviour(call: Call): Behaviour | undefined {
  const { program, args } = call;
  const reader = READERS.get(program);
  if (!reader) return undefined;
  const { recursive = '', unsafe = '', unsafeText } = reader;
  const options = readOptions(args, reader.valued);
  const isSearch = recursive === true || options.has(recursive);
  const touches = touchesOf(reader, options, isSearch);
  const unproven = (reason: string): Behaviour => ({ risk: 'read', reason, unproven: true, touches });

  if (touches.some(({ access }) => access === 'write')) return unproven(`writes a file through ${program}`);
  if (options.has(unsafe) || (reader.access && options.isAmbiguous) || args.some((arg) => unsafeText?.test(arg))) {
    // A pattern such as `process.env` is no file name.
    return { ...unknownProgram(call), touches: reader.patternUnless ? touches : [...touches, ...mentions(call)] };
  }
  if (isSearch && !reader.sparesSecrets?.(options)) return unproven('searches files that may hold credentials');
  const prints = printed(call);
  if (!args.some((arg) => isOpenEnded(arg, reader))) return { ...READS_ONLY, touches, prints };
  return { ...unproven(`runs ${program} on words that are known only at run time`), prints };
}
