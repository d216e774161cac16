import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const readTool = defineTool({
  name: 'read',
  description: 'Read a file, image or folder. offset and limit count lines.',
  schema: v.object({ path: v.string(), offset: v.optional(v.number()), limit: v.optional(v.number()) }),
  parallel: true,
  prepare: async (args, context) => (await import('./files/read.ts')).prepareRead(args, context),
});
