import { parse } from 'dotenv';
import { UserError } from '../host/errors.ts';
import type { Values } from './vault.ts';

const LONGEST_TEXT = 2 ** 18;
const ASSIGNMENT = /^(?:export\s+)?[\w.-]+(?:\s*=|:\s)\s*(.*)$/;

/** The parser passes over what it cannot read, which would lose a value in silence. Messages never quote the line. */
export function parseDotenv(text: string, source: string): Values {
  if (text.length > LONGEST_TEXT) throw new UserError('too-large', `${source} is over 256 kB. Give a dotenv file.`);
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const refuse = (index: number, problem: string): UserError =>
    new UserError('dotenv', `Line ${index + 1} of ${source} ${problem} Nothing was stored.`);
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (!line || line.startsWith('#')) continue;
    const value = ASSIGNMENT.exec(line)?.[1];
    if (value === undefined) throw refuse(index, 'is not NAME=value. Correct it, or put # before it.');
    // To a shell it is part of the value, and to dotenv the start of a comment.
    if (/^[^'"`#][^#]*(?<!\s)#|^#\S/.test(value)) throw refuse(index, 'has a # in its value. Put the value in quotes.');
    const quote = /^['"`]/.exec(value)?.[0];
    if (!quote || value.includes(quote, 1)) continue;
    const opened = index;
    do index++;
    while (index < lines.length && !lines[index]?.replaceAll(`\\${quote}`, '').includes(quote));
    if (index === lines.length) throw refuse(opened, 'opens a quote that never closes. Close it.');
  }
  return parse(text);
}
