import { isGlob, isUnknown, UNKNOWN, withoutGlobMarks } from '../marks.ts';
import { type Behaviour, byName, type Call, type Inner, READS_ONLY, unknownProgram } from './behaviour.ts';
import { readOptions } from './options.ts';

/** A program that runs the rest of its arguments as a command. */
type Wrapper = {
  valued?: string;
  /** Operands of its own before the command, such as a duration. */
  skip?: number;
  /** With no options but these, it does nothing of its own. */
  harmless?: RegExp;
  /** Options whose value is the folder to run in. */
  folder?: string;
  /** Options whose value is a script. */
  script?: string;
  /** It joins its operands into a script. */
  joins?: true;
};

const PACKAGE_RUNNER: Wrapper = { valued: '-p -c -w --package --call --workspace --filter', script: '-c --call' };
const SUPERUSER: Wrapper = { valued: '-u -g -h -p -C -D -c --user --group --command', script: '-c --command' };

const WRAPPERS = byName<Wrapper>({
  env: {
    valued: '-u -C -S --unset --chdir --split-string',
    harmless: /^-u$/,
    folder: '-C --chdir',
    script: '-S --split-string',
  },
  timeout: { valued: '-s -k --signal --kill-after', skip: 1, harmless: /^-/ },
  nice: { valued: '-n --adjustment', harmless: /^-/ },
  stdbuf: { valued: '-i -o -e', harmless: /^-/ },
  time: { valued: '-f -o --format --output', harmless: /^-[pv]$/ },
  'command builtin': { harmless: /^-p$/ },
  exec: { valued: '-a' },
  'nohup setsid busybox unbuffer caffeinate chronic cross-env shx xvfb-run': {},
  ionice: { valued: '-c -n' },
  'taskset chrt': { skip: 1 },
  flock: { valued: '-w -E -c', skip: 1, script: '-c' },
  'strace ltrace': { valued: '-e -o -p -s' },
  watch: { valued: '-n --interval', joins: true },
  'eval trap': { joins: true },
  'sudo doas pkexec su run0': SUPERUSER,
  'npx bunx pnpx npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x': PACKAGE_RUNNER,
  'uvx uv:run poetry:run pipenv:run pdm:run pipx:run bundle:exec': { valued: '-p --with --python --from --project' },
});

const SHELLS = ['sh', 'bash', 'dash', 'zsh', 'ksh', 'ash'];

/** Names that `xargs` adds come from its input. */
function xargsRuns({ args, input }: Call): Inner[] {
  const options = readOptions(args, '-I -J -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file', true);
  const items = input === undefined || options.has('-a --arg-file') ? [UNKNOWN] : input.split(/\s+/).filter(Boolean);
  const marker = options.values('-I -J --replace')[0] ?? (options.has('-i --replace') ? '{}' : undefined);
  if (!marker) return [{ words: [...(options.operands.length > 0 ? options.operands : ['echo']), ...items] }];
  return items.map((item) => ({ words: options.operands.map((word) => word.split(marker).join(item)) }));
}

function shellBehaviour(call: Call): Behaviour {
  const { has, operands } = readOptions(call.args, '-o -O --rcfile --init-file', true);
  const script = has('-c') ? operands[0] : operands.length === 0 || has('-s') ? call.input : undefined;
  if (script === undefined) return unknownProgram(call);
  const runs = [{ script: withoutGlobMarks(script), args: has('-c') ? operands.slice(2) : operands }];
  // Other shells read the same text differently.
  const isPlain = /^(ba)?sh$/.test(call.program) && /^-[elu]*c$/.test(call.args[0] ?? '') && operands.length === 1;
  if (isPlain && !isUnknown(script) && !isGlob(script)) return { ...READS_ONLY, runs };
  return { ...unknownProgram({ ...call, args: [], input: '' }), runs };
}

export function wrapperBehaviour(call: Call): Behaviour | undefined {
  const { program } = call;
  if (SHELLS.includes(program)) return shellBehaviour(call);
  const unknown = unknownProgram({ ...call, args: [], input: '' });
  if (program === 'xargs') return { ...unknown, runs: xargsRuns(call), answersForInner: true };
  if (program === 'command' && /^-[vV]$/.test(call.args[0] ?? '')) return READS_ONLY;

  const wrapper = WRAPPERS.get(program) ?? WRAPPERS.get(`${program}:${call.args[0]}`);
  if (!wrapper) return undefined;
  const args = call.args.slice(WRAPPERS.has(program) ? 0 : 1);
  const options = readOptions(args, wrapper.valued, true);
  const rest = options.operands.slice(wrapper.skip);
  const own = args.slice(0, args.length - rest.length);
  const folder = options.values(wrapper.folder ?? '').at(-1);
  // `su root -c …` and `flock file -c …` put the option after an operand.
  const scripts =
    wrapper.script && rest.indexOf('-c') <= (program === 'su' ? 1 : 0)
      ? readOptions(args, wrapper.valued, !rest.includes('-c')).values(wrapper.script)
      : [];
  if (wrapper.joins || scripts.length > 0) {
    const script = [...scripts, ...(wrapper.joins || program === 'env' ? rest : [])].join(' ');
    return { ...unknown, runs: [{ script: withoutGlobMarks(script), folder }] };
  }

  const variables = rest.splice(
    0,
    Math.max(
      0,
      rest.findIndex((word) => !/^\w+=/.test(word)),
    ),
  );
  const runs = [{ words: rest, variables, folder }];
  const isHarmless = (word: string): boolean =>
    !isUnknown(word) && !isGlob(word) && (!word.startsWith('-') || wrapper.harmless?.test(word) === true);
  // With no command, env prints the environment.
  if (wrapper.harmless && own.every(isHarmless) && /^[^=]+$/.test(rest[0] ?? '')) return { ...READS_ONLY, runs };
  const depth = call.args.length - rest.length + 2;
  const reason = `runs ${[program, ...rest.slice(0, 1)].join(' ')}`;
  return { ...unknown, reason, runs, depth: rest.length > 0 ? depth : undefined, answersForInner: true };
}
