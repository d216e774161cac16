import type { CommandSubject, Finding } from '../finding.ts';
import { isGlob, isUnknown, programName } from '../marks.ts';
import { holds } from '../places.ts';
import { type Behaviour, READS_ONLY, touching } from '../programs/behaviour.ts';
import { describe } from '../programs/describe.ts';
import { type CommandContext, enter, isScratch, locate, touchFindings } from './paths.ts';

/** One program with its final arguments, in one folder. */
export type Step = { words: string[]; variables: string[]; folder: string; input?: string };

const HARMLESS_VARIABLE =
  /^((LC_[A-Z]+|LANG|TZ|CI|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|NODE_ENV)=[\w.-]*|(GIT_)?PAGER=(cat)?)$/;
const SYSTEM_PROGRAM = /^(\/usr)?(\/bin\/)?[\w.+:[-]+$/;

export const CHANGES_FOLDER = /^(cd|pushd|popd)$/;

export function folderWord([program, ...args]: string[], { home }: CommandContext): string {
  if (program === 'popd') return '-';
  return args.find((arg) => !/^-[LPe-]$/.test(arg)) ?? home;
}

function behaviourOf({ words, folder, input }: Step, context: CommandContext): Behaviour {
  const [name = '', ...args] = words;
  if (words.length === 0) return READS_ONLY;
  if (name === 'pwd') return { ...READS_ONLY, prints: folder };
  if (CHANGES_FOLDER.test(name)) {
    const word = folderWord(words, context);
    const unproven = name !== 'cd' || word === '-' || isUnknown(word) || isGlob(word);
    return {
      ...READS_ONLY,
      ...(unproven && { unproven, reason: 'changes folder' }),
      touches: touching('list', [word]),
    };
  }
  const exists = (word: string): boolean => context.exists?.(locate(folder, word, context)) ?? /\.[a-z]+$/i.test(word);
  return describe({ program: programName(name), args, input, root: context.root, exists });
}

/** What git does depends on the repository that it finds, and on that repository's own config. */
function inRepository(behaviour: Behaviour, folder: string, start: string, context: CommandContext): Behaviour {
  if (isScratch(folder, context) && context.confined && !/remote|network|credentials/.test(behaviour.reason)) {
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
  if (programName(name ?? '') === 'git') behaviour = inRepository(behaviour, folder, start, context);

  // `PATH=. ls` and `./ls` are not the ls that the tables describe.
  const variables = step.variables.filter((variable) => !HARMLESS_VARIABLE.test(variable));
  const isAltered = variables.length > 0 || (name !== undefined && !SYSTEM_PROGRAM.test(name));
  const { risk, needs, depth, pinned } = behaviour;
  const altered = name === undefined ? 'sets a variable' : `runs ${[...variables, name].join(' ')}`;
  const reason = isAltered && !behaviour.unproven ? altered : behaviour.reason;
  const subject: CommandSubject = { kind: 'shell', variables, words, depth, pinned };
  const entered = enters.length > 0 ? touching('list', ['.']) : [];
  const findings = [
    { risk, reason, needs, unproven: behaviour.unproven || isAltered, subject },
    ...[...entered, ...touches].flatMap((touch) => touchFindings(touch, folder, context)),
  ];
  return { behaviour, findings };
}
