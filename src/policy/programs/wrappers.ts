import { isGlob, isUnknown, UNKNOWN, withoutGlobMarks } from '../marks.ts';
import { type Behaviour, byName, type Call, type Inner, READS_ONLY, unknownProgram } from './behaviour.ts';
import { type Options, readOptions } from './options.ts';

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
  /** As in `su root -c …` and `flock file -c …`. */
  scriptAfterOperand?: true;
  /** It joins its operands into a script. */
  joins?: true;
  /** It picks the program from the project's packages, so a rule names the two together. */
  isRunner?: true;
};

const PACKAGE_RUNNER: Wrapper = {
  valued: '-p -c -w --package --call --workspace --filter',
  script: '-c --call',
  isRunner: true,
};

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
  flock: { valued: '-w -E', skip: 1, scriptAfterOperand: true },
  'strace ltrace': { valued: '-e -o -p -s' },
  watch: { valued: '-n --interval', joins: true },
  'eval trap': { joins: true },
  'sudo doas pkexec run0': { valued: '-u -g -h -p -C -D --user --group' },
  su: { valued: '-c --command', skip: 1, script: '-c --command', scriptAfterOperand: true },
  'npx bunx pnpx npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x': PACKAGE_RUNNER,
  'uvx uv:run poetry:run pipenv:run pdm:run pipx:run bundle:exec': {
    valued: '-p --with --python --from --project',
    isRunner: true,
  },
});

const SHELLS = ['sh', 'bash', 'dash', 'zsh', 'ksh', 'ash'];

/** Its arguments are judged as the command that they are, not as file names. */
const starter = (call: Call): Behaviour => unknownProgram({ ...call, args: [], input: '' });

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
  const readsLikeBash = call.program === 'bash' || (call.program === 'sh' && !/[$\\{(]|&>|\[\[/.test(script));
  const isPlain = readsLikeBash && /^-[elu]*c$/.test(call.args[0] ?? '') && operands.length === 1;
  if (isPlain && !isUnknown(script) && !isGlob(script)) return { ...READS_ONLY, runs };
  return { ...starter(call), runs };
}

/** The script that a wrapper was given in place of a command, if any. `rest` is what follows its own arguments. */
function scriptOf(
  { script = '', scriptAfterOperand, joins }: Wrapper,
  options: Options,
  rest: string[],
): string | undefined {
  const late = scriptAfterOperand && options.operands[1] === '-c' ? options.operands[2] : undefined;
  const given = options.values(script);
  return late ?? (joins || given.length > 0 ? [...given, ...rest].join(' ') : undefined);
}

function wrapping(wrapper: Wrapper, args: string[], call: Call): Behaviour {
  const options = readOptions(args, wrapper.valued, true);
  const rest = options.operands.slice(wrapper.skip);
  const folder = options.values(wrapper.folder ?? '').at(-1);
  const script = scriptOf(wrapper, options, rest);
  if (script !== undefined) return { ...starter(call), runs: [{ script: withoutGlobMarks(script), folder }] };

  const start = [...rest, ''].findIndex((word) => !/^\w+=/.test(word));
  const words = rest.slice(start);
  const runs = [{ words, variables: rest.slice(0, start), folder }];
  // With no command, env prints the environment.
  if (words.length === 0) return starter(call);
  const isHarmless = (word: string): boolean =>
    !isUnknown(word) && !isGlob(word) && (!word.startsWith('-') || wrapper.harmless?.test(word) === true);
  if (wrapper.harmless && args.slice(0, -rest.length).every(isHarmless)) return { ...READS_ONLY, runs };
  const depth = call.args.length - words.length + 2;
  return {
    ...starter(call),
    reason: `runs ${call.program} ${words[0]}`,
    runs,
    depth,
    answersForInner: wrapper.isRunner,
  };
}

export function wrapperBehaviour(call: Call): Behaviour | undefined {
  const { program, args } = call;
  if (SHELLS.includes(program)) return shellBehaviour(call);
  if (program === 'xargs') return { ...starter(call), runs: xargsRuns(call) };
  if (program === 'command' && /^-[vV]$/.test(args[0] ?? '')) return READS_ONLY;
  const wrapper = WRAPPERS.get(program) ?? WRAPPERS.get(`${program}:${args[0]}`);
  return wrapper && wrapping(wrapper, args.slice(WRAPPERS.has(program) ? 0 : 1), call);
}
