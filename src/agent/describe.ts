import { clip } from '../host/clip.ts';
import { UserError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import type { Conversation } from '../journal/conversation.ts';
import { withheldFromIndex } from '../tools/files/withheld.ts';
import { askAside } from './aside.ts';
import type { Runtime } from './runtime.ts';

export type Description = { title: string; body: string };

const SYSTEM =
  'Write the commit message for this change: an imperative subject of at most 72 characters, a blank line, then ' +
  'a few sentences on what changed and why. Describe only what the diff does. Reply with the message alone.';
const LONGEST = { title: 120, report: 2000, patch: 24_000, reply: 2000 };

export const messageOf = ({ title, body }: Description): string => `${title}\n\n${body}`.trim();

/** For when no model can write one. */
export const plainDescription = ({ title }: Readonly<Conversation>): Description => ({
  title: title || 'Update',
  body: '',
});

function parse(reply: string): Description | undefined {
  const text = reply
    .trim()
    .replace(/^```\w*\n([\s\S]*)\n```$/, '$1')
    .replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '');
  const [first = '', ...rest] = text.split('\n');
  const title = first.replace(/^(#+ |(subject|title): )/i, '').trim();
  return title && title.length <= LONGEST.title ? { title, body: rest.join('\n').trim() } : undefined;
}

/** The model may not read credentials or files under a deny rule, so it does not get their changes either. */
function readablePart(runtime: Runtime, patch: string): string {
  const isWithheld = withheldFromIndex(runtime);
  const isReadable = (section: string): boolean => {
    const [header = ''] = section.split('\n@@', 1);
    // git quotes a name that has odd characters.
    const names = [...header.matchAll(/^(?:---|\+\+\+) ("?)[ab]\/(.+?)\t?$/gm)];
    return !names.some(([, quote, name = '']) => quote || isWithheld(name));
  };
  return patch
    .split(/\n(?=diff --git )/)
    .filter(isReadable)
    .join('\n');
}

/** A model's failure never holds up the change. */
export async function describeChange(runtime: Runtime, patch: string, signal: AbortSignal): Promise<Description> {
  const { conversation, model } = runtime;
  const request = conversation.turn?.requests.map(({ text }) => text).join('\n') ?? '';
  const text = [
    `Task: ${conversation.title}`,
    `Latest request: ${clip(request, LONGEST.report)}`,
    `The author's report: ${clip(conversation.turn?.answer ?? '', LONGEST.report)}`,
    clip(readablePart(runtime, patch), Math.min(LONGEST.patch, model.contextWindow ?? LONGEST.patch)),
  ].join('\n\n');
  const reply = await askAside(runtime, { system: SYSTEM, text, maxOutput: LONGEST.reply }, signal).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
  signal.throwIfAborted();
  return (reply?.stop === 'end' && parse(maskSecrets(reply.text))) || plainDescription(conversation);
}
