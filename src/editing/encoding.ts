import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { UserError } from '../host/errors.ts';

/** How a file stores its text. A byte-order mark passes through as U+FEFF. */
export type Codec = {
  name: string;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
  /** For reading in pieces, which may split a character. */
  stream(): { write(bytes: Buffer): string };
};

/** `text` has no byte-order mark. `encodeFile` gives the very same bytes back for the same text. */
export type TextFile = { text: string; bom: string; codec: Codec };

const UTF8: Codec = {
  name: 'UTF-8',
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
  stream: () => new StringDecoder(),
};

export const NEW_FILE: TextFile = { text: '', bom: '', codec: UTF8 };

/** Undefined for binary data. */
export async function detectCodec(bytes: Buffer): Promise<Codec | undefined> {
  if (!bytes.subarray(0, 8192).includes(0) && isUtf8(bytes)) return UTF8;
  return (await import('./legacy-encoding.ts')).guessCodec(bytes, UTF8);
}

/** Undefined when the bytes are not text that could be written back unchanged. */
export async function decodeFile(bytes: Buffer): Promise<TextFile | undefined> {
  const codec = await detectCodec(bytes);
  if (!codec) return undefined;
  const text = codec.decode(bytes);
  if (codec !== UTF8 && !codec.encode(text).equals(bytes)) return undefined;
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  return { text: text.slice(bom.length), bom, codec };
}

/** New text for a file, in that file's own encoding. */
export function encodeFile({ bom, codec }: TextFile, text: string): Buffer {
  const bytes = codec.encode(bom + text);
  if (codec === UTF8 ? text.isWellFormed() : codec.decode(bytes) === bom + text) return bytes;
  const misfit = [...new Set(text)].find((character) => codec.decode(codec.encode(character)) !== character);
  throw new UserError(
    'encoding',
    `the file is stored as ${codec.name}, which cannot hold ${misfit ? JSON.stringify(misfit) : 'the new text'}. ` +
      'Use plain ASCII or an escape sequence instead.',
  );
}
