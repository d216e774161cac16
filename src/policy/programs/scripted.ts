import { isGlob, isUnknown } from '../marks.ts';
import { type Behaviour, byName, type Call, READS_ONLY, touching, unknownProgram } from './behaviour.ts';
import { readOptions } from './options.ts';

/** Programs that take a script and then files. `given` are the options that supply the script instead. */
type Scripted = { valued: string; given: string; inPlace: string };

const SCRIPTED = byName<Scripted>({
  'sed gsed': { valued: '-e -f --expression --file', given: '-e -f --expression --file', inPlace: '-i -I --in-place' },
  'awk gawk mawk': { valued: '-F -v -f -i', given: '-f', inPlace: '-i' },
  'perl ruby': { valued: '-e -E -I -M -r', given: '-e -E', inPlace: '-i' },
});

// Brackets may hide a slash from some versions of sed, so a pattern with one inside them is not understood.
const PATTERN = String.raw`(?:[^/\\\n[]|\\.|\[[^/\]\\\n]+\])*`;
const ADDRESS = String.raw`(?:\d+|\$|/${PATTERN}/)`;
const ACTION = String.raw`(?:[pdq=]|s/${PATTERN}/(?:[^/\\\n]|\\.)*/[gpiI\d]*)`;
/** Only printing, deleting and replacing: sed's `w`, `r` and `e` reach files and programs. */
const PRINTING_SED = new RegExp(String.raw`^(?:(?:${ADDRESS}(?:,\+?${ADDRESS})?!? ?)?${ACTION}(?:; ?|$))+$`);

const isPrintingScript = (script: string): boolean => script.length < 1000 && PRINTING_SED.test(script);

/** GNU and BSD sed disagree about other options, and about any that follow an operand. */
function hasPlainOptions(args: string[]): boolean {
  const { operands } = readOptions(args, '-e', true);
  return args.every((arg) => !arg.startsWith('-') || (/^-[nEr]*e?$/.test(arg) && !operands.includes(arg)));
}

export function scriptedBehaviour(call: Call): Behaviour | undefined {
  const program = SCRIPTED.get(call.program);
  if (!program) return undefined;
  const options = readOptions(call.args, program.valued);
  // BSD sed takes its backup suffix as a word of its own: `sed -i '' …`.
  const files = options.operands.filter((word) => word !== '' || !options.has(program.inPlace));
  const scripts = options.has(program.given) ? options.values(program.given) : files.splice(0, 1);
  const unknown = unknownProgram({ ...call, args: scripts.map((script) => ` ${script}`) });
  if (options.has(program.inPlace)) {
    return {
      ...unknown,
      risk: 'workspace',
      reason: `edits files through ${call.program}`,
      touches: touching('write', files),
    };
  }
  const touches = touching('read', files);
  const isLiteral = !call.args.some((arg) => isGlob(arg) || isUnknown(arg));
  const onlyPrints = call.program.endsWith('sed') && hasPlainOptions(call.args) && scripts.every(isPrintingScript);
  return onlyPrints && isLiteral
    ? { ...READS_ONLY, touches }
    : { ...unknown, touches: [...touches, ...(unknown.touches ?? [])] };
}
