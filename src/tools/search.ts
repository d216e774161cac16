import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const searchTool = defineTool({
  name: 'search',
  description: 'Find lines by regex pattern, list files by glob, or rank code by a plain-word query.',
  schema: v.object({
    pattern: v.optional(v.string()),
    glob: v.optional(v.string()),
    path: v.optional(v.string()),
    query: v.optional(v.string()),
  }),
  parallel: true,
  prepare: async ({ query, ...args }, context) =>
    query?.trim() && !args.pattern
      ? (await import('./files/query.ts')).prepareQuery(query, args, context)
      : (await import('./files/search.ts')).prepareSearch(args, context),
});
