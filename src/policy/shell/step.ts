import type { CommandSubject, Finding } from '../finding.ts';
import { isGlob, isUnknown, programName } from '../marks.ts';
import { holds } from '../places.ts';
import { type Behaviour, READS_ONLY, touching } from '../programs/behaviour.ts';
import { describe } from '../programs/describe.ts';
import { INSTALLS_OUTSIDE } from '../programs/gated-table.ts';
import { typesIntoTerminal } from '../programs/typing.ts';
import { type CommandContext, enter, homeOf, isScratch, locate, touchFindings } from './paths.ts';

/** One program with its final arguments, in one folder. */
export type Step = {
  words: string[];
  variables: string[];
  folder: string;
  input?: string;
  /** Some of its words are the output of another command. */
  isComputed?: boolean;
};

const HARMLESS_VARIABLE =
  /^((LC_[A-Z]+|LANG|TZ|CI|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|NODE_ENV)=[\w.-]*|(GIT_)?PAGER=(cat)?)$/;
const SYSTEM_PROGRAM = /^((\/usr)?\/bin\/)?[\w.+:[-]+$/;

export const CHANGES_FOLDER = /^(cd|pushd|popd)$/;

/** Where `cd`, `pushd` or `popd` leads. */
export function destination({ words: [program, ...args], folder }: Step, context: CommandContext): string {
  const word = program === 'popd' ? '-' : (args.find((arg) => !/^-[LPe-]$/.test(arg)) ?? homeOf(context));
  return enter(folder, word, context, args.includes('-P') ? 'kernel' : 'cd');
}

function behaviourOf(step: Step, context: CommandContext): Behaviour {
  const { words, folder, input } = step;
  const [name = '', ...args] = words;
  if (words.length === 0) return READS_ONLY;
  if (name === 'pwd') return { ...READS_ONLY, prints: folder };
  if (CHANGES_FOLDER.test(name)) {
    const target = destination(step, context);
    const touches = touching('list', [target]);
    const isPlain =
      name === 'cd' && args.length < 2 && !/^-/.test(args[0] ?? '') && !isUnknown(target) && !args.some(isGlob);
    return isPlain ? { ...READS_ONLY, touches } : { risk: 'read', reason: 'changes folder', unproven: true, touches };
  }
  const exists = (word: string): boolean => context.exists(locate(folder, word, context));
  return describe({ program: programName(name), args, input, root: context.root, exists });
}

/** What git does depends on the repository that it finds, and on that repository's own config. */
function inRepository(behaviour: Behaviour, folder: string, start: string, context: CommandContext): Behaviour {
  const isOwn = isScratch(folder, context) || (context.savedHome !== undefined && holds(context.savedHome, folder));
  if (isOwn && context.confined && behaviour.staysInRepository) {
    return { ...behaviour, risk: 'read', reason: 'runs git', needs: [], unproven: true };
  }
  if (!context.gitConfigTrusted && behaviour.risk !== 'critical') {
    const reason = "runs git, and this repository's git config starts programs (review them with `devstation trust`)";
    return { ...behaviour, risk: 'critical', reason, unproven: true };
  }
  if (!holds(context.root, folder) && behaviour.needs?.includes('git'))
    return { ...behaviour, needs: ['outside'], pinned: true };
  // Another folder may be another repository, whose config nobody has looked at.
  const isElsewhere = folder !== context.root && folder !== start;
  return isElsewhere && !behaviour.unproven
    ? { ...behaviour, reason: 'runs git in another folder', unproven: true }
    : behaviour;
}

/** What one step does by itself; the caller follows up on what it `runs`. `start` is where the command line began. */
export function judgeStep(
  step: Step,
  start: string,
  context: CommandContext,
): { behaviour: Behaviour; findings: Finding[] } {
  const { words } = step;
  const [name] = words;
  let behaviour = behaviourOf(step, context);
  const { enters = [], touches = [] } = behaviour;
  const folder = enters.reduce((from, word) => enter(from, word, context), step.folder);
  if (programName(name ?? '') === 'git')
    behaviour = inRepository(behaviour, locate(folder, '.', context), start, context);
  if (behaviour.reason === INSTALLS_OUTSIDE && context.confined && context.savedHome)
    behaviour = { ...behaviour, reason: "installs into the environment's home folder", needs: ['network'] };

  // The sandbox closes the multiplexer's socket. Without it, a command could answer its own approvals.
  if (!context.confined && typesIntoTerminal(programName(name ?? ''), words.slice(1)))
    behaviour = { ...behaviour, risk: 'critical', reason: 'types into a terminal, which could answer an approval' };

  // `PATH=. ls` and `./ls` are not the ls that the tables describe.
  const variables = step.variables.filter((variable) => !HARMLESS_VARIABLE.test(variable));
  const isAltered = step.isComputed || variables.length > 0 || (name !== undefined && !SYSTEM_PROGRAM.test(name));
  const { risk, needs, depth, pinned } = behaviour;
  const altered =
    name === undefined
      ? 'sets a variable'
      : `runs ${[...variables, name].join(' ')}${step.isComputed ? ' on the output of a command' : ''}`;
  const reason = isAltered && !behaviour.unproven ? altered : behaviour.reason;
  const subject: CommandSubject = { kind: 'shell', variables, words, depth, pinned };
  const entered = enters.length > 0 ? touching('list', ['.']) : [];
  const findings = [
    { risk, reason, needs, unproven: behaviour.unproven || isAltered, subject },
    ...[...entered, ...touches].flatMap((touch) => touchFindings(touch, folder, context)),
  ];
  return { behaviour, findings };
}
