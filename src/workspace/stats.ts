// Adds up the record that stats-record.ts keeps.
import { createReadStream, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import type { Usage } from '../journal/messages.ts';
import { openLinesFolder, type StatsLine, statsPath } from './stats-record.ts';

/** `costUsd` is the part that has a price, and null when no part has. */
export type Totals = Usage & { turns: number; ms: number; unpricedTokens: number };
type ModelTotals = Totals & { model: string };
export type ConversationTotals = Totals & { id: string; project: string };

export type Stats = {
  totals: Totals;
  /** Turns by local day, counted from 1970-01-01. */
  days: Map<number, number>;
  models: ModelTotals[];
  conversations: ConversationTotals[];
};

const DAY_MS = 86_400_000;
const NOTHING: Totals = { turns: 0, ms: 0, input: 0, cached: 0, output: 0, costUsd: null, unpricedTokens: 0 };

export const dayOf = (time: number): number =>
  Math.floor((time - new Date(time).getTimezoneOffset() * 60_000) / DAY_MS);
/** Read it with the UTC methods. */
export const dateOf = (day: number): Date => new Date(day * DAY_MS);
export const tokensOf = ({ input, output }: Usage): number => input + output;

function add(totals: Totals, line: StatsLine): void {
  totals.turns += line.turns;
  totals.ms += line.ms;
  totals.input += line.input;
  totals.cached += line.cached;
  totals.output += line.output;
  if (line.costUsd === null) totals.unpricedTokens += tokensOf(line);
  else totals.costUsd = Math.round(((totals.costUsd ?? 0) + line.costUsd) * 1e9) / 1e9;
}

function parseLine(text: string): StatsLine | undefined {
  try {
    const line = JSON.parse(text.trim()) as StatsLine;
    const counts = [
      line.at,
      line.turns,
      line.ms,
      line.input,
      line.cached,
      line.output,
      line.costUsd === null ? 0 : line.costUsd,
    ];
    const names = [line.id, line.project, line.model];
    const isWhole = counts.every((count) => Number.isFinite(count) && count >= 0) && dayOf(line.at) >= 0;
    return isWhole && names.every((name) => typeof name === 'string') ? line : undefined;
  } catch {
    return undefined;
  }
}

async function readLines(take: (text: string) => void): Promise<void> {
  for (const name of attempt(() => readdirSync(openLinesFolder())) ?? []) {
    take(attempt(() => readFileSync(join(openLinesFolder(), name), 'utf8')) ?? '');
  }
  if (!existsSync(statsPath())) return;
  let rest = '';
  for await (const chunk of createReadStream(statsPath(), 'utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    lines.forEach(take);
  }
  take(rest);
}

function entryIn<Entry>(entries: Map<string, Entry>, key: string, create: () => Entry): Entry {
  const entry = entries.get(key) ?? create();
  entries.set(key, entry);
  return entry;
}

/** Models and conversations come with the most tokens first. A damaged line is skipped. */
export async function readStats(): Promise<Stats> {
  const totals = { ...NOTHING };
  const days = new Map<number, number>();
  const models = new Map<string, ModelTotals>();
  const conversations = new Map<string, ConversationTotals>();
  await readLines((text) => {
    const line = parseLine(text);
    if (!line) return;
    const { id, project, model } = line;
    const day = dayOf(line.at);
    if (line.turns > 0) days.set(day, (days.get(day) ?? 0) + line.turns);
    add(totals, line);
    add(
      entryIn(models, model, () => ({ model, ...NOTHING })),
      line,
    );
    add(
      entryIn(conversations, id + project, () => ({ id, project, ...NOTHING })),
      line,
    );
  });
  const ranked = <Entry extends Totals>(entries: Map<string, Entry>): Entry[] =>
    [...entries.values()].sort((a, b) => tokensOf(b) - tokensOf(a));
  return { totals, days, models: ranked(models), conversations: ranked(conversations) };
}

/** In days. The current one lasts until a whole day has passed without a turn. */
export function streaksOf(days: Stats['days'], today: number): { current: number; longest: number } {
  const endingOn = new Map<number, number>();
  for (const day of [...days.keys()].sort((a, b) => a - b)) endingOn.set(day, (endingOn.get(day - 1) ?? 0) + 1);
  const longest = [...endingOn.values()].reduce((most, length) => Math.max(most, length), 0);
  return { current: endingOn.get(today) ?? endingOn.get(today - 1) ?? 0, longest };
}
