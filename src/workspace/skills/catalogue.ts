// The list from which the model picks a skill. It is sent with every request, so it keeps to a number of tokens.
import { basename, dirname } from 'node:path';
import type { Workspace } from '../../host/paths.ts';
import { shownPath } from '../knowledge/guard.ts';
import { extentOf, isSkillFile, type Skill } from './find.ts';

const MOST_TOKENS = 1900;
const HEADING = 'Skills. When one fits the task, read its file first and follow it.';
const SHORTENED = 'Only keywords are shown; search a folder of skills to learn more.';
/** Words that tell no skill from another. */
const FILLER = new Set(
  `a about across all also an and any are as ask asks at based be by can comprehensive covers for from help helps how if in
  includes including into is it its like need needs of on or other provides should skill such that the their them these
  this through to trigger triggers use used user users uses using via want wants when whenever which with you your`.split(
    /\s+/,
  ),
);

/** Errs on the large side: a token for each sign, each foreign letter, three digits, and most words. */
const tokensOf = (text: string): number => text.match(/[A-Z]?[a-z]{1,8}|[A-Z]{1,2}|\d{1,3}|[^ ]/g)?.length ?? 0;

/** `label` stands for NAME in `pattern`. */
type Listed = { pattern: string; label: string; description: string };

function listed(workspace: Workspace, { path, description }: Skill): Listed {
  const extent = extentOf(path);
  const ending = isSkillFile(path) ? `/${basename(path)}` : path.slice(-'.md'.length);
  const label = isSkillFile(path) ? basename(extent) : basename(path, ending);
  return { pattern: `${shownPath(workspace, dirname(extent))}/NAME${ending}`, label, description };
}

function keywordsOf({ label, description }: Listed): string[] {
  const said = new Set(label.toLowerCase().split(/[-_]/));
  // Scripts without spaces come in short runs, so that they too can be cut.
  const words = description.match(/[\u2e80-\u9fff]{1,4}|[^\s\u2e80-\u9fff,;:()"“”`*—，；：（）]+/g) ?? [];
  return words
    .map((word) => word.replace(/^[-/&+|]+$|[.!?]+$/, ''))
    .filter((word) => {
      const plain = word.toLowerCase();
      return plain && !FILLER.has(plain) && !said.has(plain) && said.add(plain);
    });
}

function render(heading: string, skills: Listed[]): string {
  const groups = new Map<string, string[]>();
  for (const { pattern, label, description } of skills) {
    if (!groups.has(pattern)) groups.set(pattern, [`In ${pattern}:`]);
    groups.get(pattern)?.push(description ? `${label}: ${description}` : label);
  }
  return [heading, ...[...groups.values()].flat()].join('\n');
}

/** Deals the room out a keyword at a time, so that each skill gets its share and none is wasted. */
function withKeywords(skills: Listed[], room: number): Listed[] {
  const hands = skills.map((skill) => ({ skill, left: keywordsOf(skill), kept: [] as string[], spent: 0 }));
  let free = room;
  for (let share = 1; free > 0 && hands.some(({ left }) => left.length > 0); share++) {
    for (const hand of hands) {
      const word = hand.spent < share ? hand.left.shift() : undefined;
      const cost = word ? tokensOf(word) + (hand.kept.length === 0 ? 1 : 0) : 0;
      if (!word || cost > free) continue;
      hand.kept.push(word);
      hand.spent += cost;
      free -= cost;
    }
  }
  return hands.map(({ skill, kept }) => ({ ...skill, description: kept.join(' ') }));
}

/** Whole descriptions if they fit, else keywords, else names, else as many names as fit. */
export function skillCatalogue(workspace: Workspace, all: Skill[]): string {
  const skills = all.filter(({ forModel }) => forModel).map((skill) => listed(workspace, skill));
  if (skills.length === 0) return '';
  const whole = render(HEADING, skills);
  if (whole.length < 8 * MOST_TOKENS && tokensOf(whole) <= MOST_TOKENS) return whole;

  const heading = `${HEADING} ${SHORTENED}`;
  const names = skills.map((skill) => ({ ...skill, description: '' }));
  const room = MOST_TOKENS - tokensOf(render(heading, names));
  if (room >= 0) return render(heading, withKeywords(skills, room));
  const patterns = [...new Set(skills.map(({ pattern }) => pattern))].slice(0, 10).join(', ');
  const partial = `${HEADING} There are ${skills.length}, too many to list: search ${patterns} for the others.`;
  let count = names.length;
  while (count > 0 && tokensOf(render(partial, names.slice(0, count))) > MOST_TOKENS) count = Math.floor(count * 0.9);
  return render(partial, names.slice(0, count));
}
