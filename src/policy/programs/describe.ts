import { type Behaviour, type Call, READS_ONLY, touching, unknownProgram } from './behaviour.ts';
import { findBehaviour } from './find.ts';
import { gatedBehaviour } from './gated.ts';
import { gitBehaviour } from './git.ts';
import { readerBehaviour } from './readers.ts';
import { scriptedBehaviour } from './scripted.ts';
import { wrapperBehaviour } from './wrappers.ts';
import { writerBehaviour } from './writers.ts';

/** Stands for whatever `mktemp` makes: a new file or folder that is nobody's work. */
export const FRESH_TEMPORARY = '/tmp/(new)';

/** Package managers and rustup's shims are left out: a project's own files choose what they start. */
const TELLS_VERSION = /^(node|python[\d.]*|ruby|perl|java|gcc|g\+\+|cc|clang|make|cmake|bash|rg|curl|docker|gh)$/;

function builtIn(call: Call): Behaviour | undefined {
  const { program, args } = call;
  if (args.join(' ') === '--version') return TELLS_VERSION.test(program) ? READS_ONLY : undefined;
  if (program === 'date' && args.every((arg) => /^(\+[\w%:. -]*|-[uIR])$/.test(arg))) return READS_ONLY;
  if (program === 'set' && /^([-+][euxo]+ ?|pipefail ?)+$/.test(args.join(' ').slice(0, 40)) && args.length < 4)
    return READS_ONLY;
  if (program === 'source' || program === '.')
    return { ...unknownProgram(call), touches: touching('read', args.slice(0, 1)) };
  if (program !== 'mktemp') return undefined;
  return { ...unknownProgram(call), prints: args.every((arg) => /^-[dqt]+$/.test(arg)) ? FRESH_TEMPORARY : undefined };
}

/** What a program does with these arguments, from the tables beside this file. */
export function describe(call: Call): Behaviour {
  const plain =
    builtIn(call) ?? gitBehaviour(call) ?? readerBehaviour(call) ?? scriptedBehaviour(call) ?? findBehaviour(call);
  if (plain) return plain;
  if (/^--(version|help)$/.test(call.args.join(' '))) return unknownProgram(call);
  const wrapper = wrapperBehaviour(call);
  const gated = gatedBehaviour(call);
  // `sudo x` and `npx -y x` are gated themselves and also run something.
  if (gated && wrapper) return { ...wrapper, ...gated, depth: wrapper.depth, touches: [] };
  return gated ?? wrapper ?? writerBehaviour(call) ?? unknownProgram(call);
}
