import { isUnknown, withoutGlobMarks } from '../marks.ts';
import { matchesStars } from '../wildcards.ts';
import { type Behaviour, type Call, mentions, touching, unknownProgram } from './behaviour.ts';
import { GATED } from './gated-table.ts';
import { readOptions, subcommandEnd } from './options.ts';

const ROWS = GATED.flatMap(([behaviour, rows]) =>
  rows.map((row) => {
    const [programs = [], ...words] = row.split(' ').map((word) => word.split(','));
    const options = words.at(-1)?.[0]?.startsWith('-') ? words.pop() : undefined;
    return { behaviour, programs, words, options };
  }),
);

const oneOf =
  (names: string[]) =>
  (word: string): boolean =>
    names.some((name) => (name.includes('*') ? matchesStars(name, word) : name === word));

const rowsByProgram = new Map<string, typeof ROWS>();

function rowsFor(program: string): typeof ROWS {
  const rows = rowsByProgram.get(program) ?? ROWS.filter(({ programs }) => oneOf(programs)(program));
  rowsByProgram.set(program, rows);
  return rows;
}

const DOWNLOADERS = new Map([
  [
    'curl',
    {
      valued:
        '-X -H -d -F -o -w -m -u -A -b -c -e -D -T --request --header --data --data-raw --data-binary --data-urlencode --json --form --output --write-out --max-time --connect-timeout --retry --retry-delay --user --cookie',
      writes: '-o -c -D --output',
    },
  ],
  ['wget', { valued: '-O -o -P -T -t --header --output-document', writes: '-O -o -P --output-document' }],
]);
const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:[^/@]*)?(\/|$)/;
const LINK_LOCAL = /^(\w+:\/\/)?(169\.254\.|metadata\.google\.internal|\[fe80:)/i;

/** The sandbox has a loopback of its own, so talking to a server that the model started needs no network. */
function download(call: Call, online: Behaviour): Behaviour {
  const downloader = DOWNLOADERS.get(call.program);
  if (!downloader) return online;
  const { operands, values } = readOptions(call.args, downloader.valued);
  const touches = [...mentions(call), ...touching('write', values(downloader.writes))];
  if (operands.some((url) => LINK_LOCAL.test(url))) {
    return { ...online, risk: 'critical', reason: 'reaches a link-local address', touches };
  }
  const staysLocal = operands.length > 0 && operands.every((url) => LOOPBACK.test(withoutGlobMarks(url)));
  return { ...(staysLocal ? unknownProgram(call) : online), touches };
}

export function gatedBehaviour(call: Call): Behaviour | undefined {
  // `python3.12` and `pip3`; `yarn` with no subcommand installs.
  const program = call.program.replace(/^(python|pip)[\d.]+$/, '$1');
  const isBareYarn = program === 'yarn' && call.args.every((arg) => arg.startsWith('--'));
  const args = isBareYarn ? [...call.args, 'install'] : call.args;
  for (const { behaviour, words, options } of rowsFor(program)) {
    const end = subcommandEnd(args, words.map(oneOf));
    const afterOption = options ? args.findIndex(oneOf(options)) + 1 : undefined;
    if (end === undefined || afterOption === 0) continue;
    // For `gh` and its like, one approval should not cover every subcommand.
    const subcommands =
      words.length === 0 ? [...args.slice(0, 2), ''].findIndex((arg) => !/^[a-z][a-z-]*$/.test(arg)) : 0;
    const depth = 1 + Math.max(end, afterOption ?? 0, subcommands);
    const isWide = depth === 1 && behaviour.needs?.includes('outside');
    return download(call, {
      ...behaviour,
      unproven: true,
      depth: isWide || args.slice(0, depth - 1).some(isUnknown) ? undefined : depth,
      pinned: options !== undefined && behaviour.needs?.includes('outside'),
      touches: mentions(call),
    });
  }
  return undefined;
}
