import type { CommandResult } from '../command/command.ts';
import { describeError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';

export function writeLine(stream: NodeJS.WriteStream, text: string): void {
  if (text) stream.write(maskSecrets(text.endsWith('\n') ? text : `${text}\n`));
}

/** JSON.stringify leaves C1 controls as they are, and some terminals obey them. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

async function writeProse(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (!stream.isTTY || !stream.columns) return writeLine(stream, text);
  const { wrapSentences } = await import('../command/sentences.ts');
  // Masked first, since a secret that is broken over two lines would not be recognised.
  writeLine(stream, wrapSentences(maskSecrets(text), stream.columns));
}

/** `isDocument`: the text is a patch, a script or the like, and keeps its lines. */
export async function showResult({ data, text }: CommandResult, json: boolean, isDocument = false): Promise<void> {
  if (json || isDocument) writeLine(process.stdout, json ? jsonLine(data) : text());
  else await writeProse(process.stdout, text());
}

/** Returns the exit code. */
export async function showError(error: unknown, json: boolean): Promise<number> {
  const { message, code } = describeError(error);
  if (json) writeLine(process.stderr, jsonLine({ error: message, code }));
  else {
    const { inert } = await import('../terminal/inert.ts');
    await writeProse(process.stderr, `devstation: ${inert(message)}`);
  }
  return code === 'auth' ? 2 : 1;
}
