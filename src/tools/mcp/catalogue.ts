// A server's tools, from its listing and from the last time that it ran.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { attempt } from '../../host/attempt.ts';
import { writeJsonFile } from '../../host/json-file.ts';
import { personalFolder } from '../../host/paths.ts';
import { isObject } from '../../providers/json.ts';
import { offeredNames } from './names.ts';
import type { Schema } from './schema.ts';

/** `name` is what the model calls it, and `original` what the server does. */
export type McpTool = { name: string; original: string; description: string; schema: Schema; readOnly: boolean };
/** `skipped` says why each of the others was left out. */
export type Catalogue = { tools: McpTool[]; skipped: string[] };

const LONGEST_DESCRIPTION = 2000;
const LARGEST_SCHEMA = 100_000;
const FRESH_MS = 24 * 3600 * 1000;

const listedTool = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  description: v.fallback(v.string(), ''),
  inputSchema: v.nullish(
    v.custom<Schema>((schema) => isObject(schema) && (schema.type ?? 'object') === 'object' && fits(schema)),
    {},
  ),
  annotations: v.fallback(v.object({ readOnlyHint: v.boolean() }), { readOnlyHint: false }),
});

function fits(schema: Schema): boolean {
  // One that is nested without end cannot even be measured.
  return attempt(() => JSON.stringify(schema).length <= LARGEST_SCHEMA) ?? false;
}

export function catalogueOf(server: string, listing: unknown[]): Catalogue {
  const sound = new Map<string, v.InferOutput<typeof listedTool>>();
  const skipped: string[] = [];
  for (const entry of listing) {
    const { success, output } = v.safeParse(listedTool, entry);
    const name = isObject(entry) && typeof entry.name === 'string' && entry.name.slice(0, 128);
    if (!name) skipped.push('a tool without a name');
    else if (!success) skipped.push(`${name}: its inputSchema must describe an object, in at most 100 kB`);
    else if (sound.has(output.name)) skipped.push(`${name}: it is listed twice`);
    else sound.set(output.name, output);
  }
  const names = offeredNames(server, [...sound.keys()]);
  const tools = [...sound.values()].map(({ name, description, inputSchema, annotations }, index) => ({
    name: names[index] as string,
    original: name,
    description: description.trim().slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    schema: inputSchema,
    readOnly: annotations.readOnlyHint,
  }));
  return { tools, skipped };
}

const cachePath = (key: string): string => join(personalFolder(), 'mcp', 'tools', `${key}.json`);

/** Undefined for a server that has never been tried. One that never answered has an empty listing, and is not fresh. */
export function recallListing(key: string): { listing: unknown[]; isFresh: boolean } | undefined {
  try {
    const listing = v.parse(v.array(v.unknown()), JSON.parse(readFileSync(cachePath(key), 'utf8')));
    return { listing, isFresh: listing.length > 0 && Date.now() - statSync(cachePath(key)).mtimeMs < FRESH_MS };
  } catch {
    return undefined;
  }
}

/** Without a writable home, each conversation asks the server again. */
export function rememberListing(key: string, listing: unknown[]): void {
  attempt(() => writeJsonFile(cachePath(key), listing));
}
