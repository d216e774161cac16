import { aimsAtCredentials, isCredentialName } from '../credentials.ts';
import { withoutGlobMarks } from '../marks.ts';
import { type Access, byName } from './behaviour.ts';
import type { Options } from './options.ts';

export type Reader = {
  /** What it does to its operands. None: they are not files. */
  access?: Access;
  valued?: string;
  /** Options that run a program, write, or reach files that the operands do not name. */
  unsafe?: string;
  /** The same, for text in any argument. */
  unsafeText?: RegExp;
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

/** Such as `*.ts` and `*.{c,h}`. */
function namesHarmlessType(marked: string): boolean {
  const glob = withoutGlobMarks(marked);
  const extensions = /\.\{?([\w,]+)\}?$/.exec(glob.slice(-200))?.[1]?.split(',') ?? [];
  return extensions.length > 0 && !aimsAtCredentials(glob) && !extensions.some((end) => isCredentialName(`a.${end}`));
}

const spareSecrets = (globs: string[]): boolean => globs.every(namesHarmlessType);

/** Programs that only read, unless an option says otherwise. */
export const READERS = byName<Reader>({
  'echo true false : pwd whoami id uname nproc arch seq sleep basename dirname tr which type exit': {},
  printf: { unsafe: '-v', unsafeText: /%[^%a-z]*[hlLjzt]*n/ },
  wait: { unsafe: '-p' },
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
  xxd: { access: 'read', valued: '-l -s -c -g -n -o', writesSecond: true },
  sort: {
    access: 'read',
    valued: '-k -t -o --output --key --field-separator',
    writes: '-o --output',
    unsafe: '--compress-program --files0-from --random-source -T --temporary-directory',
  },
  diff: {
    access: 'read',
    unsafe: '--from-file --to-file -X -l --paginate -N -P --new-file --unidirectional-new-file',
    recursive: '-r --recursive',
    sparesSecrets: (options) => options.surelyHas('-q --brief') && !options.has('-x -I -L -F -S -D'),
  },
  jq: {
    access: 'read',
    patternUnless: '-f --from-file',
    unsafe: '-f --from-file -L --library-path --rawfile --slurpfile --run-tests',
    unsafeText: /\b(env|ENV|import|include)\b/,
  },
  'grep egrep fgrep': {
    access: 'read',
    valued: `${CONTEXT} -e -f -d --regexp --file --include --exclude --exclude-dir --directories`,
    reads: '-f --file',
    patternUnless: '-e -f --regexp --file',
    unsafe: '-R --dereference-recursive -S --exclude-from',
    recursive: '-r -R -d --recursive --dereference-recursive --directories',
    sparesSecrets: (options) =>
      options.surelyHas(NAMES_ONLY) ||
      (options.surelyHas('--include') && !options.has('--exclude') && spareSecrets(options.values('--include'))),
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
      options.surelyHas(`--files ${NAMES_ONLY}`) ||
      (!options.has('-u -. --unrestricted --hidden --no-ignore-vcs --no-ignore-dot') &&
        // Its file type for shell scripts takes in .env.
        !options.values('-t --type').some((type) => /^(sh|all)$/.test(type)) &&
        spareSecrets(options.values('-g --glob --iglob').filter((glob) => !glob.startsWith('!')))),
  },
});
