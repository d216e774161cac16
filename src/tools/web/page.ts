import { attempt } from '../../host/attempt.ts';
import { UserError } from '../../host/errors.ts';
import { maskOutput } from '../../host/secrets.ts';
import { decodeText } from '../../host/text.ts';
import type { ToolResult } from '../../journal/events.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { webUrl } from './address.ts';
import { markedAsData } from './marker.ts';
import type { Answer } from './request.ts';
import { fetchEffect, visit } from './visit.ts';

const LONGEST_PART = 20_000;
const ERROR_TEXT = 500;
const PAGES_KEPT = 4;

/** Long pages, so that reading on neither fetches again nor lands in a page that has changed. */
const kept = new Map<string, string>();

function charsetOf(type: string, bytes: Buffer): string | undefined {
  const meta = /<meta[^<>]+charset[^<>]+/i.exec(bytes.toString('latin1', 0, 2048));
  return /charset\s*=\s*["']?([\w-]+)/i.exec(`${type} ${meta ?? ''}`)?.[1];
}

async function textOf({ headers, bytes }: Answer, url: URL): Promise<string> {
  const type = headers.get('content-type')?.toLowerCase() ?? '';
  const charset = charsetOf(type, bytes);
  // Servers also name charsets that do not exist, such as utf8mb4.
  const decoder = charset ? attempt(() => new TextDecoder(charset)) : undefined;
  const isBinary = /pdf|zip|^(audio|video|font)\//.test(type) && !charset;
  const text = isBinary ? '\0' : (decoder?.decode(bytes) ?? (await decodeText(bytes)));
  if (text.slice(0, 8000).includes('\0')) {
    throw new UserError('web', `${url.href} is not text (${type.slice(0, 80)}). Download it with a command instead.`);
  }
  const isHtml = type ? /^(text\/html|application\/xhtml)/.test(type) : /^\s*<(!doctype )?html/i.test(text);
  return maskOutput(isHtml ? (await import('./markdown.ts')).markdownOf(text, url) : text);
}

function partOf(text: string, offset: number, length: number): ToolResult {
  if (!text.trim())
    return { text: 'The page has no text. It may need JavaScript, which is not run.', summary: 'empty' };
  if (offset >= text.length) throw new UserError('web', `The page has only ${text.length} characters.`);
  let part = text.slice(offset, offset + length);
  if (offset + part.length < text.length) {
    const lineEnd = part.lastIndexOf('\n') + 1;
    part = lineEnd > length * 0.8 ? part.slice(0, lineEnd) : part.replace(/[\ud800-\udbff]$/, '');
  }
  const end = offset + part.length;
  const summary = `${part.length < text.length ? `${offset}–${end} of ` : ''}${text.length} characters`;
  const more = end < text.length ? `\n[${summary}. To read on, pass offset ${end}.]` : '';
  return { text: markedAsData(part) + more, summary };
}

function keep(address: string, text: string): void {
  kept.set(address, text);
  for (const old of [...kept.keys()].slice(0, -PAGES_KEPT)) kept.delete(old);
}

export function preparePage(address: string, from: number, { conversation, outputLimit }: ToolContext): PreparedCall {
  const url = webUrl(address);
  const subject = url.href;
  const offset = Math.max(0, Math.floor(from));
  const length = Math.min(outputLimit, LONGEST_PART);
  const known = offset > 0 && kept.get(subject);
  if (known) return { subject, effects: [], run: async () => partOf(known, offset, length) };

  const effect = fetchEffect(url, conversation.hosts);
  return {
    subject,
    effects: [effect],
    async run(context) {
      const answer = await visit(effect, conversation.hosts, context);
      // A host asks once. In auto mode nobody was asked, so nothing is remembered.
      const hosts = context.mode === 'auto' ? undefined : answer.hosts;
      if (!answer.ok) {
        const said = (await textOf(answer, answer.url).catch(() => '')).slice(0, ERROR_TEXT);
        return { text: `HTTP ${answer.status}.${said && `\n${markedAsData(said)}`}`, isError: true, hosts };
      }
      if (/^image\/(png|jpeg|gif|webp)/i.test(answer.headers.get('content-type') ?? '')) {
        return { ...(await import('../files/image.ts')).readImage(subject, answer.bytes, answer.bytes.length), hosts };
      }
      const moved = answer.url.href === subject ? '' : `Redirected to ${answer.url.href}\n\n`;
      const text = moved + (await textOf(answer, answer.url));
      if (text.length > length) keep(subject, text);
      return { ...partOf(text, offset, length), hosts };
    },
  };
}
