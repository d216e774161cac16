import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const editTool = defineTool({
  name: 'edit',
  description: 'Replace old_string, copied exactly from the file and unique in it, with new_string.',
  schema: v.object({
    path: v.string(),
    old_string: v.string(),
    new_string: v.string(),
    replace_all: v.optional(v.boolean()),
  }),
  prepare: async (args, context) => (await import('./files/change.ts')).prepareEdit(args, context),
});
