import type { CallToolResult } from '@modelcontextprotocol/client';
import { clip } from '../../host/clip.ts';
import { describeError } from '../../host/errors.ts';
import type { ToolResult } from '../../journal/events.ts';
import { readImage } from '../files/image.ts';

type Part = Pick<ToolResult, 'text' | 'images'>;

const MOST_IMAGES = 5;

function binary(name: string, data: string, mediaType = 'unknown type'): Part {
  const bytes = Buffer.from(data, 'base64');
  if (!mediaType.startsWith('image/')) return { text: `[${name}: ${mediaType}, ${bytes.length} bytes, not shown]` };
  try {
    return readImage(name, bytes, bytes.length);
  } catch (error) {
    return { text: `[${describeError(error).message}]` };
  }
}

function partOf(block: CallToolResult['content'][number]): Part {
  switch (block.type) {
    case 'text':
      return block;
    case 'image':
    case 'audio':
      return binary('The attachment', block.data, block.mimeType);
    case 'resource_link':
      return { text: `${block.name}: ${block.uri}` };
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return { text: `${resource.uri}\n${resource.text}` };
      return binary(resource.uri, resource.blob, resource.mimeType);
    }
  }
}

export function resultOf({ content = [], structuredContent, isError }: CallToolResult, limit: number): ToolResult {
  const parts = content.map(partOf);
  // Servers are asked to repeat structured content as text, and most do.
  if (structuredContent !== undefined && !content.some(({ type }) => type !== 'resource_link')) {
    parts.push({ text: JSON.stringify(structuredContent) });
  }
  const images = parts.flatMap((part) => part.images ?? []);
  const whole = parts.map(({ text }) => text).join('\n') || '[No output]';
  const notes = [
    whole.length > limit && '[Too long to show whole. Ask the tool for less.]',
    images.length > MOST_IMAGES && `[Only the first ${MOST_IMAGES} of ${images.length} images are shown.]`,
  ];
  return {
    text: [clip(whole, limit), ...notes].filter(Boolean).join('\n'),
    isError,
    images: images.length > 0 ? images.slice(0, MOST_IMAGES) : undefined,
  };
}
