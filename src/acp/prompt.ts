// An editor's prompt as a message of ours.
import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { CommandContext } from '../command/command.ts';
import { UserError } from '../host/errors.ts';
import { displayPath } from '../host/paths.ts';
import type { UserInput } from '../journal/events.ts';
import type { Image } from '../journal/messages.ts';
import { withAttachments } from '../repl/mentions.ts';
import { readImage } from '../tools/files/image.ts';

/** `file` is to be read from disk, while `attached` came with the prompt. */
type Part = { text?: string; file?: string; attached?: string; images?: Image[] };

function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

function imagePart(name: string, data: string): Part {
  const bytes = Buffer.from(data, 'base64');
  return { images: readImage(name, bytes, bytes.length).images };
}

function partOf(block: ContentBlock, { workspace }: CommandContext): Part {
  if (block.type === 'text') return { text: block.text };
  if (block.type === 'image') return imagePart('The attachment', block.data);
  if (block.type === 'audio') throw new UserError('usage', 'devstation takes no audio. Send text, images or files.');
  const { uri } = block.type === 'resource' ? block.resource : block;
  const file = pathOf(uri);
  const name = file ? displayPath(workspace, file) + new URL(uri).hash : uri;
  if (block.type === 'resource_link') return { text: name, file };
  const { resource } = block;
  if ('text' in resource)
    return { text: name, attached: `<file path=${JSON.stringify(name)}>\n${resource.text}\n</file>` };
  if (resource.mimeType?.startsWith('image/')) return { text: name, ...imagePart(name, resource.blob) };
  throw new UserError('usage', `${name} is neither text nor an image, so it cannot be attached.`);
}

/** Editors split a sentence around its mentions. Some leave out the spaces. */
const joined = (text: string, more: string): string =>
  /\S$/.test(text) && /^\S/.test(more) ? `${text} ${more}` : text + more;

export async function inputOf(prompt: ContentBlock[], context: CommandContext): Promise<UserInput> {
  const parts = prompt.map((block) => partOf(block, context));
  const given = parts.flatMap((part) => part.images ?? []);
  const text =
    parts.reduce((all, part) => joined(all, part.text ?? ''), '').trim() || (given[0] ? 'See the image.' : '');
  if (!text) throw new UserError('usage', 'The prompt is empty. Say what to do.');
  const typed = parts.flatMap(({ file }) => (file ? `@"${file}"` : [])).join(' ');
  const read = await withAttachments({ text, typed }, context);
  const attached = [...parts, read].flatMap((part) => part.attached ?? []).join('\n\n');
  const images = [...given, ...(read.images ?? [])];
  return { ...read, attached: attached || undefined, images: images.length > 0 ? images : undefined };
}
