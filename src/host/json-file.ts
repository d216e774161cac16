import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from './attempt.ts';
import { UserError } from './errors.ts';
import { readText } from './text.ts';

/** A JSON file that people may edit, so comments and trailing commas are fine. Undefined when missing or empty. */
export async function readJsonFile(path: string): Promise<unknown> {
  const text = await readText(path);
  if (text === undefined) return undefined;
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  // The parser recurses, and reports every other fault in `errors`.
  const parsed = attempt(() => ({
    value: parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) as unknown,
  }));
  if (!parsed) throw new UserError('settings', `${path} is nested too deeply to read. Fix or remove the file.`);
  const [first] = errors;
  if (!first) return parsed.value;
  const line = text.slice(0, first.offset).split('\n').length;
  const cause = printParseErrorCode(first.error)
    .replace(/(?<=.)[A-Z]/g, ' $&')
    .toLowerCase();
  throw new UserError('settings', `${path} is not valid JSON: ${cause} on line ${line}. Fix or remove the file.`);
}

/** Replaces one of devstation's own files in a single step, so that a reader never sees half of it. Owner-only. */
export function writeJsonFile(path: string, value: unknown, indent = 2): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    writeFileSync(draft, `${JSON.stringify(value, null, indent)}\n`, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw Object.assign(error as Error, { path });
  }
}
