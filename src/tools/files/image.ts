import { crc32 } from 'node:zlib';
import { imageMeta } from 'image-meta';
import { attempt } from '../../host/attempt.ts';
import { UserError } from '../../host/errors.ts';
import type { ToolResult } from '../../journal/events.ts';

// The strictest provider takes 5 MB of base64 and 8,000 pixels a side. An image that a provider refuses would fail
// every later request of the conversation too, so anything doubtful is kept out.
const LARGEST_IMAGE = 3_750_000;
const LONGEST_SIDE = 8_000;

const FORMATS: Record<string, { mediaType: string; isComplete(bytes: Buffer): boolean }> = {
  png: { mediaType: 'image/png', isComplete: (bytes) => Boolean(soundPng(bytes)) },
  jpg: {
    mediaType: 'image/jpeg',
    isComplete: (bytes) => bytes.lastIndexOf('ffd9', undefined, 'hex') > bytes.lastIndexOf('ffda', undefined, 'hex'),
  },
  gif: { mediaType: 'image/gif', isComplete: (bytes) => bytes.at(-1) === 0x3b },
  webp: { mediaType: 'image/webp', isComplete: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length },
};

/** The type comes from the content, whatever the name says. */
export function readImage(name: string, bytes: Buffer, size: number): ToolResult {
  const shrink = 'Make a smaller copy and read that.';
  if (size > LARGEST_IMAGE) throw new UserError('image', `${name} is an image of over 3.75 MB. ${shrink}`);
  const { type = '', width = 0, height = 0 } = attempt(() => imageMeta(bytes)) ?? {};
  const format = FORMATS[type];
  if (!format || !width || !height || !format.isComplete(bytes)) {
    throw new UserError('image', `${name} is a damaged or incomplete image, so it cannot be shown.`);
  }
  const pixels = `${width}×${height}`;
  if (Math.max(width, height) > LONGEST_SIDE) {
    throw new UserError('image', `${name} is ${pixels}, over the limit of ${LONGEST_SIDE} pixels a side. ${shrink}`);
  }
  const images = [
    { mediaType: format.mediaType, data: ((type === 'png' && soundPng(bytes)) || bytes).toString('base64') },
  ];
  return { text: `${name} is an image, ${pixels}.`, summary: `image, ${pixels}`, images };
}

/** Viewers pass over a damaged optional chunk, such as a colour profile, so real files have them. It is left out. */
function soundPng(png: Buffer): Buffer | undefined {
  const kept = [png.subarray(0, 8)];
  for (let at = 8; at + 12 <= png.length; ) {
    const end = at + 8 + png.readUInt32BE(at);
    if (end + 4 > png.length) return undefined;
    const name = png.toString('latin1', at + 4, at + 8);
    if (crc32(png.subarray(at + 4, end)) === png.readUInt32BE(end)) kept.push(png.subarray(at, end + 4));
    else if (!/^[a-z]/.test(name)) return undefined;
    if (name === 'IEND') return Buffer.concat(kept);
    at = end + 4;
  }
  return undefined;
}
