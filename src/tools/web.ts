import * as v from 'valibot';
import { UserError } from '../host/errors.ts';
import { defineTool } from './tool.ts';

export const webTool = defineTool({
  name: 'web',
  description: 'Read a url, or search for query.',
  schema: v.object({ url: v.optional(v.string()), query: v.optional(v.string()), offset: v.optional(v.number()) }),
  parallel: true,
  async prepare({ url, query, offset = 0 }, context) {
    if (url?.trim()) return (await import('./web/page.ts')).preparePage(url.trim(), offset, context);
    if (query?.trim()) return (await import('./web/search.ts')).prepareSearch(query.trim(), context);
    throw new UserError('arguments', 'Not run: give url to read a page, or query to search.');
  },
});
