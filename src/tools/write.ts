import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const writeTool = defineTool({
  name: 'write',
  description: 'Create a file, or replace all of one that you have read.',
  schema: v.object({ path: v.string(), content: v.string() }),
  prepare: async (args, context) => (await import('./files/change.ts')).prepareWrite(args, context),
});
