// What was sent at the prompt, kept between runs: one JSON string a line, oldest first.
// History is a convenience, so neither a damaged line nor a read-only home may get in the way of the prompt.

import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { personalFolder } from '../host/paths.ts';
import { maskLikelyKeys } from '../host/secrets.ts';

const KEPT = 1000;
const LONGEST_ENTRY = 10_000;
/** These commands take variables, headers and arguments, which can be secrets of any shape. */
const SETS_VALUES = /^\s*\/(env|mcp)\b.*(=|\s(create|update|add)\s)/is;

const historyFile = (): string => join(personalFolder(), 'history.jsonl');
const record = (entry: string): string => `${JSON.stringify(entry)}\n`;

export function loadHistory(): string[] {
  const lines = attempt(() => readFileSync(historyFile(), 'utf8').split('\n')) ?? [];
  const entries = lines.map((line) => attempt((): unknown => JSON.parse(line.trim())));
  const newestFirst = new Set(entries.filter((entry) => typeof entry === 'string').reverse());
  const kept = [...newestFirst].slice(0, KEPT).reverse();
  if (lines.length > 2 * KEPT) {
    attempt(() => {
      const draft = `${historyFile()}.${process.pid}.tmp`;
      writeFileSync(draft, kept.map(record).join(''), { mode: 0o600 });
      renameSync(draft, historyFile());
    });
  }
  return kept;
}

export function addToHistory(entry: string): void {
  if (entry.length > LONGEST_ENTRY || SETS_VALUES.test(entry)) return;
  attempt(() => {
    mkdirSync(personalFolder(), { recursive: true, mode: 0o700 });
    appendFileSync(historyFile(), record(maskLikelyKeys(entry)), { mode: 0o600 });
  });
}
