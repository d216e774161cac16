// Loaded only for bytes that are not plain UTF-8. A guess is accepted only if it turns the text back into the same
// bytes, so a wrong one shows wrong accents but cannot damage the file.
import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import type { Codec } from './encoding.ts';

const SAMPLE = 64 * 1024;
const WESTERN = ['windows-1252', 'ISO-8859-1'];
const LATIN = /^(ISO-8859-[129]|windows-125[02478])$/;
const MARKS: [string, string][] = [
  ['\xff\xfe\0\0', 'UTF-32LE'],
  ['\0\0\xfe\xff', 'UTF-32BE'],
  ['\xff\xfe', 'UTF-16LE'],
  ['\xfe\xff', 'UTF-16BE'],
];
/** A well-formed UTF-8 sequence of several bytes, in text that has one character for each byte. */
const SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]/g;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

export function guessCodec(bytes: Buffer, utf8: Codec): Codec | undefined {
  const head = bytes.toString('latin1', 0, 8192);
  const wide = MARKS.find(([mark]) => head.startsWith(mark))?.[1] ?? unmarkedUtf16(head);
  if (wide) return codecFor(wide);
  if (head.includes('\0') || count(head, /[\x01-\x06\x0e-\x19]/g) > head.length / 20) return undefined;

  const sample = accentedLines(bytes.toString('latin1'));
  const strays = count(sample.replace(SEQUENCE, ''), /[\x80-\xff]/g);
  if (head.startsWith('\xef\xbb\xbf') || count(sample, SEQUENCE) >= strays) return withStrayBytes(utf8);

  const declared = /^(?:.*\n)??.*?(?:coding|charset) ?[:= ] ?["']?([\w-]+)/i.exec(head.slice(0, 512))?.[1] ?? '';
  return [declared, ...candidatesFor(sample), ...WESTERN]
    .filter((name) => iconv.encodingExists(name) && !/^(utf|ucs|ascii|base64|hex|binary)/i.test(name))
    .map(codecFor)
    .find((codec) => codec.encode(codec.decode(bytes)).equals(bytes));
}

function codecFor(name: string): Codec {
  return {
    name,
    decode: (bytes) => iconv.decode(bytes, name, { stripBOM: false }),
    encode: (text) => Buffer.from(iconv.encode(text, name)),
    stream: () => iconv.getDecoder(name, { stripBOM: false }),
  };
}

/** Source text in UTF-16 is mostly ASCII, so every other byte is zero. */
function unmarkedUtf16(head: string): string | undefined {
  const pairs: string[] = head.match(/../gs) ?? [];
  const mostly = (pattern: RegExp): boolean => pairs.filter((pair) => pattern.test(pair)).length > pairs.length * 0.7;
  if (pairs.includes('\0\0')) return undefined;
  return mostly(/[\t-\r -~]\0/) ? 'UTF-16LE' : mostly(/\0[\t-\r -~]/) ? 'UTF-16BE' : undefined;
}

/** The text around the high bytes. The ASCII elsewhere is code, which would drown the evidence. */
function accentedLines(latin1: string): string {
  let sample = '';
  for (const { 0: rest, index } of latin1.matchAll(/[\x80-\xff][^\n]{0,2000}/g)) {
    sample += `${latin1.slice(Math.max(0, index - 40), index).replace(/^.*\n/s, '')}${rest}\n`;
    if (sample.length > SAMPLE) break;
  }
  return sample;
}

/** On a line or two chardet confuses scripts. But Latin accents stand alone, while other scripts come in runs. */
function candidatesFor(sample: string): string[] {
  const high = count(sample, /[\x80-\xff]/g);
  const inRuns = sample.match(/(?:[\x80-\xff]{2}[@-~]?|[\x80-\x9f][@-~]){2,}/g)?.join('').length ?? 0;
  const isLatin = inRuns < high / 2;
  const guesses = analyse(Buffer.from(sample, 'latin1')).filter(({ name }) => LATIN.test(name) === isLatin);
  const western = guesses.find(({ name }) => WESTERN.includes(name))?.confidence ?? 0;
  const convincing = guesses.filter(({ confidence }) => !isLatin || (high >= 8 && confidence > western * 1.2));
  return convincing.map(({ name }) => name).filter((name) => !WESTERN.includes(name));
}

/** UTF-8 with a few foreign bytes. Each rides along as a lone surrogate, which real text never contains. */
function withStrayBytes(utf8: Codec): Codec {
  const high = new RegExp(`${SEQUENCE.source}|[\\x80-\\xff]`, 'g');
  const decodeHigh = (found: string): string =>
    found.length > 1 ? Buffer.from(found, 'latin1').toString() : String.fromCharCode(0xdc00 + found.charCodeAt(0));
  const encodePart = (part: string, index: number): Buffer =>
    index % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part);
  return {
    ...utf8,
    decode: (bytes) => bytes.toString('latin1').replace(high, decodeHigh),
    encode: (text) => Buffer.concat(text.split(/([\udc80-\udcff])/u).map(encodePart)),
  };
}
