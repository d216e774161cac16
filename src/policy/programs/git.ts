import { couldBecomeOption, isUnknown } from '../marks.ts';
import { type Behaviour, type Call, type Inner, READS_ONLY, type Touch, touching } from './behaviour.ts';
import { GIT_SUBCOMMANDS, type GitAction } from './git-table.ts';
import { type Options, readOptions } from './options.ts';

const ACTIONS: Record<GitAction, Behaviour> = {
  read: READS_ONLY,
  unproven: { risk: 'read', reason: 'runs git' },
  edit: { risk: 'workspace', reason: 'applies a patch' },
  write: { risk: 'gated', reason: 'changes the git repository', needs: ['git'] },
  fetch: { risk: 'gated', reason: 'fetches from a git remote', needs: ['git', 'network'] },
  query: { risk: 'gated', reason: 'uses the network', needs: ['network'] },
  configure: { risk: 'gated', reason: "changes git's configuration", needs: ['outside'] },
  push: { risk: 'gated', reason: 'pushes to a git remote', needs: ['outside'] },
  force: { risk: 'critical', reason: 'overwrites or deletes history on a git remote', needs: ['outside'] },
  discard: { risk: 'critical', reason: 'discards uncommitted work', needs: ['git'] },
  discardCheckout: { risk: 'critical', reason: 'discards uncommitted work in another checkout', needs: ['outside'] },
  credentials: { risk: 'critical', reason: 'prints credentials', needs: ['outside'] },
};

const REACHES_REMOTE: GitAction[] = ['fetch', 'query', 'push', 'force', 'credentials'];
const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env';
const GLOBAL_UNSAFE = '-p --paginate --git-dir --work-tree --exec-path --config-env --bare --help';
const HARMLESS_SETTING = /^(color\.\w+=\w+|core\.quotepath=\w+|core\.pager=(cat)?|user\.(name|email)=.*)$/i;
/** Options of reading commands that run programs or read other files. */
const REACHES_FURTHER =
  '--ext-diff --no-index --show-signature --contents --help --exclude-from --ignore-revs-file -O -X';
/** Options that name a program to run, which an allow rule for the subcommand did not have in mind. */
const NAMES_PROGRAM = '--upload-pack --receive-pack --exec';
const SHOWS_NAMES_ONLY = /^(status|ls-files|ls-tree|check-ignore|check-attr|rm|reset|restore|clean)$/;

function touchesOf(name: string, options: Options): Touch[] {
  const operands = options.operands.slice(name === 'grep' && !options.has('-e') ? 1 : 0);
  // `HEAD:.env` names a file; `:!.env` leaves one out.
  const paths = operands
    .filter((word) => !/^:[!^(]|:\/\//.test(word))
    .map((word) => word.replace(/^[^/]*:|^origin\/[^:]*:/, ''));
  // git diff compares any two files once one of them is outside the repository.
  const access = name === 'diff' ? 'read' : 'mention';
  return [
    ...(SHOWS_NAMES_ONLY.test(name) || name === 'config' ? [] : touching(access, paths.filter(Boolean))),
    ...touching('write', options.values('--output')),
    ...touching('write', name === 'clone' || name === 'init' ? operands.slice(name === 'clone' ? 1 : 0) : []),
  ];
}

/** Commands that git is told to run: an alias given with `-c`, `submodule foreach`, `rebase --exec`, `bisect run`. */
function runsOf(name: string, args: string[], settings: string[]): Inner[] {
  const prefix = `alias.${name}=`;
  const alias = settings.findLast((setting) => setting.toLowerCase().startsWith(prefix))?.slice(prefix.length);
  if (alias !== undefined) return [{ script: `${alias.startsWith('!') ? alias.slice(1) : `git ${alias}`} "$@"`, args }];
  if (name === 'rebase')
    return readOptions(args, '-x --exec')
      .values('-x --exec')
      .map((script) => ({ script }));
  if (name === 'bisect' && args[0] === 'run') return [{ words: args.slice(1) }];
  if (name !== 'submodule' || !args.includes('foreach')) return [];
  return [{ script: readOptions(args.slice(args.indexOf('foreach') + 1), '', true).operands.join(' ') }];
}

export function gitBehaviour({ program, args: all, root, exists }: Call): Behaviour | undefined {
  if (program !== 'git') return undefined;
  const globals = readOptions(all, GLOBAL_VALUED, true);
  const [name = 'version', ...args] = globals.operands;
  const subcommand = GIT_SUBCOMMANDS.get(name);
  const options = readOptions(args, subcommand?.valued);
  const enters = globals.values('-C');
  const chosen = subcommand?.action ?? 'unproven';
  let action = typeof chosen === 'string' ? chosen : chosen(options, (word) => exists([...enters, word].join('/')));

  const settings = globals.values('-c');
  const isSteered = globals.has(GLOBAL_UNSAFE) || !settings.every((setting) => HARMLESS_SETTING.test(setting));
  const isLiteral = !all.some((arg) => isUnknown(arg) || couldBecomeOption(arg)) && !options.isAmbiguous;
  if (action === 'read' && (isSteered || !isLiteral || options.has(`${REACHES_FURTHER} --output`))) action = 'unproven';
  const namesProgram = options.has(NAMES_PROGRAM);
  return {
    ...ACTIONS[action],
    unproven: action !== 'read',
    depth: namesProgram || name === 'config' ? all.length + 1 : all.length - args.length + 1,
    pinned: isSteered || namesProgram,
    staysInRepository: !isSteered && !REACHES_REMOTE.includes(action),
    enters,
    touches: touchesOf(name, options),
    runs: runsOf(name.toLowerCase(), args, settings),
    prints: args.join(' ') === '--show-toplevel' ? root : undefined,
  };
}
