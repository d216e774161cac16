import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const searchTool = defineTool({
  name: 'search',
  description: 'Find lines by regex pattern, or list files by glob.',
  schema: v.object({ pattern: v.optional(v.string()), glob: v.optional(v.string()), path: v.optional(v.string()) }),
  parallel: true,
  prepare: async (args, context) => (await import('./files/search.ts')).prepareSearch(args, context),
});
