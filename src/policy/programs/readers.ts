import { aimsAtCredentials, isCredentialName } from '../credentials.ts';
import { isGlob, isUnknown, withoutGlobMarks } from '../marks.ts';
import { type Access, type Behaviour, byName, type Call, READS_ONLY, touching, unknownProgram } from './behaviour.ts';
import { type Options, readOptions } from './options.ts';

type Reader = {
  /** What it does to its operands. None: they are not files. */
  access?: Access;
  valued?: string;
  /** Options that run a program, write, or reach files that the operands do not name. */
  unsafe?: string;
  /** Options whose value is a file that it writes. */
  writes?: string;
  /** Options whose value is a file that it reads. */
  reads?: string;
  /** The first operand is a pattern, unless one of these options is given. */
  patternUnless?: string;
  /** A second operand is a file that it writes. */
  writesSecond?: true;
  recursive?: string | true;
  /** Whether a search through a tree is sure not to print credential files. */
  sparesSecrets?(options: Options): boolean;
};

const CONTEXT = '-A -B -C -m --after-context --before-context --context --max-count';
const NAMES_ONLY = '-l -c -q --files-with-matches --files-without-match --count --quiet';

const spareSecrets = (globs: string[]): boolean =>
  globs
    .map(withoutGlobMarks)
    .every(
      (glob) =>
        /\.[\w{},]+$/.test(glob) && !/env|pem|key/i.test(glob) && !aimsAtCredentials(glob) && !isCredentialName(glob),
    );

const READERS = byName<Reader>({
  'echo true false : pwd whoami id uname nproc arch seq sleep basename dirname tr which type exit wait yes': {},
  printf: { unsafe: '-v' },
  'test [': { access: 'list', unsafe: '-v -R' },
  'stat realpath readlink df': { access: 'list', valued: '-c --format' },
  ls: { access: 'list', valued: '--ignore', unsafe: '-L --dereference' },
  'du wc': { access: 'list', unsafe: '--files0-from -X --exclude-from -L --dereference' },
  tree: { access: 'list', valued: '-I -P -L -o', writes: '-o', unsafe: '-R -l --fromfile --infofile --gitfile' },
  file: { access: 'list', unsafe: '-C --compile -f --files-from -m --magic-file -z -Z --uncompress' },
  'md5sum sha1sum sha256sum sha512sum shasum cksum': { access: 'list', unsafe: '-c --check' },
  'cat tac nl rev fold expand comm cmp od column paste strings': { access: 'read' },
  'head tail': { access: 'read', valued: '-n -c --lines --bytes' },
  cut: { access: 'read', valued: '-d -f -c -b --delimiter --fields' },
  base64: { access: 'read', valued: '-o --output', writes: '-o --output', unsafe: '-i --input' },
  uniq: { access: 'read', valued: '-f -s -w', writesSecond: true },
  xxd: { access: 'read', valued: '-l -s -c -g', writesSecond: true },
  sort: {
    access: 'read',
    valued: '-k -t -o --output --key --field-separator',
    writes: '-o --output',
    unsafe: '--compress-program --files0-from --random-source -T --temporary-directory',
  },
  diff: {
    access: 'read',
    valued: '-x --exclude',
    unsafe: '--from-file --to-file -X -l --paginate',
    recursive: '-r --recursive',
    sparesSecrets: (options) => options.has('-q --brief'),
  },
  jq: {
    access: 'read',
    patternUnless: '-f --from-file',
    unsafe: '-f --from-file -L --library-path --rawfile --slurpfile --run-tests',
  },
  'grep egrep fgrep': {
    access: 'read',
    valued: `${CONTEXT} -e -f -d --regexp --file --include --exclude --exclude-dir --directories`,
    reads: '-f --file',
    patternUnless: '-e -f --regexp --file',
    unsafe: '-R --dereference-recursive -S --exclude-from',
    recursive: '-r -R -d --recursive --dereference-recursive --directories',
    sparesSecrets: (options) =>
      options.has(NAMES_ONLY) ||
      (options.has('--include') && !options.has('--exclude') && spareSecrets(options.values('--include'))),
  },
  rg: {
    access: 'read',
    valued: `${CONTEXT} -e -f -g -t -T -r -E -M -j -d --regexp --file --glob --iglob --type --type-not --replace --max-depth`,
    reads: '-f --file',
    patternUnless: '-e -f --regexp --file --files',
    unsafe: '--pre --hostname-bin -z --search-zip -L --follow --ignore-file --type-add',
    recursive: true,
    // It passes over hidden and ignored files unless told otherwise.
    sparesSecrets: (options) =>
      options.has('--files') ||
      (!options.has('-u -. --unrestricted --hidden --no-ignore-vcs --no-ignore-dot') &&
        spareSecrets(options.values('-g --glob --iglob').filter((glob) => !glob.startsWith('!')))),
  },
});

/** jq can print the environment and load modules. */
const JQ_REACH = /\b(env|ENV|import|include)\b/;

function printed({ program, args }: Call): string | undefined {
  const isPlain = !args.some((arg) => arg.startsWith('-') || arg.includes('\\'));
  return program === 'echo' && isPlain ? args.join(' ') : undefined;
}

export function readerBehaviour(call: Call): Behaviour | undefined {
  const reader = READERS.get(call.program);
  if (!reader) return undefined;
  const { access, patternUnless, recursive, unsafe = '' } = reader;
  const options = readOptions(call.args, reader.valued);
  const operands = options.operands.slice(patternUnless && !options.has(patternUnless) ? 1 : 0);
  const written = [...options.values(reader.writes ?? ''), ...(reader.writesSecond ? operands.splice(1) : [])];
  const isSearch = recursive === true || options.has(recursive ?? '');
  if (isSearch && operands.length === 0) operands.push('.');
  const touches = [
    ...(access ? touching(isSearch ? 'search' : access, operands) : []),
    ...touching('read', options.values(reader.reads ?? '')),
    ...touching(
      'mention',
      isSearch ? options.values('--include -g --glob --iglob').filter((glob) => !glob.startsWith('!')) : [],
    ),
    ...touching('write', written),
  ];
  const unproven = (reason: string): Behaviour => ({ risk: 'read', reason, unproven: true, touches });

  if (written.length > 0) return { ...unproven(`writes a file through ${call.program}`), risk: 'workspace' };
  if (options.has(unsafe) || (call.program === 'jq' && call.args.some((arg) => JQ_REACH.test(arg)))) {
    const behaviour = unknownProgram(call);
    return { ...behaviour, touches: patternUnless ? touches : [...touches, ...(behaviour.touches ?? [])] };
  }
  if (isSearch && !reader.sparesSecrets?.(options)) return unproven('searches files that may hold credentials');
  // A wildcard can match a link that leads outside, or a file named like an option.
  const matters = (arg: string): boolean =>
    isGlob(arg) && !arg.startsWith('--') && (access === 'read' || (unsafe !== '' && isGlob(arg.charAt(0))));
  if (call.args.some((arg) => isUnknown(arg) || matters(arg))) {
    return { ...unproven(`runs ${call.program} on names that are known only at run time`), prints: printed(call) };
  }
  return { ...READS_ONLY, touches, prints: printed(call) };
}
