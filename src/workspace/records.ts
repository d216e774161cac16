import * as v from 'valibot';
import { attempt } from '../host/attempt.ts';

/** Undefined when the record is missing, cut short or of another shape. */
export function parseRecord<Schema extends v.GenericSchema>(
  schema: Schema,
  json: Buffer | string | undefined,
): v.InferOutput<Schema> | undefined {
  // trim() also takes the BOM that an editor may have added.
  return attempt(() => v.parse(schema, JSON.parse(String(json).trim())));
}
