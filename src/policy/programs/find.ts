import { MOST_WORDS, TooComplex } from '../limits.ts';
import { asGlob, GLOB, isGlob, isUnknown, UNKNOWN } from '../marks.ts';
import { type Behaviour, type Call, type Inner, READS_ONLY, type Touch, touching } from './behaviour.ts';

const RUNS = /^-(exec|execdir|ok|okdir)$/;
const WRITES = /^-(fprint0?|fprintf|fls)$/;
const REACHES_FURTHER = /^-(L|follow|files0-from)$/;
const NARROWS = /^-(i?(name|path|wholename|regex)|empty|size|newer\w*|[acm](time|min))$/;

/** Stand-ins for what the tests select: their names where they give some, else every file or some files. */
function selection(starts: string[], tests: string[]): string[] {
  const isPlain = (index: number): boolean =>
    !/^(!|-not)$/.test(tests[index - 1] ?? '') && tests[index + 2] !== '-prune';
  const lastBranch = Math.max(tests.lastIndexOf('-o'), tests.lastIndexOf('-or'));
  const isNarrowed = tests.some((test, index) => index > lastBranch && NARROWS.test(test) && isPlain(index));
  const names = tests
    .filter((_, index) => /^-i?name$/.test(tests[index - 1] ?? '') && isPlain(index - 1))
    .map((name) => asGlob(name));
  const selected = isNarrowed ? (names.length > 0 ? names : [`matches${UNKNOWN}`]) : [`${GLOB}*`];
  return starts.flatMap((start) => selected.map((name) => `${start}/${name}`));
}

export function findBehaviour({ program, args }: Call): Behaviour | undefined {
  if (program !== 'find') return undefined;
  if (args.length > MOST_WORDS) throw new TooComplex();
  const words = args.filter((arg) => !/^(-[HLPE]|--)$/.test(arg));
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const named = firstTest < 0 ? words : words.slice(0, firstTest);
  const starts = named.length > 0 ? named : ['.'];
  const touches: Touch[] = touching('list', starts);
  const runs: Inner[] = [];
  const tests: string[] = [];
  for (let index = named.length; index < words.length; index++) {
    const word = words[index] as string;
    if (word === '-delete') touches.push(...touching('delete-tree', selection(starts, tests)));
    else if (WRITES.test(word)) touches.push(...touching('write', [words[++index] ?? UNKNOWN]));
    else if (RUNS.test(word)) {
      const command: string[] = [];
      while (++index < words.length && words[index] !== ';' && !(words[index] === '+' && command.at(-1) === '{}')) {
        command.push(words[index] as string);
      }
      for (const path of selection(starts, tests))
        runs.push({ words: command.map((part) => part.split('{}').join(path)) });
    } else tests.push(word);
  }
  const onlyLists = runs.length === 0 && touches.length === starts.length;
  const isLiteral = !args.some((arg) => REACHES_FURTHER.test(arg) || isUnknown(arg) || isGlob(arg));
  const prints = selection(starts, tests).join('\n');
  if (onlyLists && isLiteral) return { ...READS_ONLY, touches, prints };
  return { risk: 'read', reason: 'runs find', unproven: true, touches, runs, prints };
}
