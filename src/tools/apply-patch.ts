import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const applyPatchTool = defineTool({
  name: 'apply_patch',
  description: 'Edit files:\n*** Begin Patch\n*** Update File: path\n@@\n context\n-old\n+new\n*** End Patch',
  schema: v.object({ input: v.string() }),
  prepare: async ({ input }, context) => (await import('./files/change.ts')).preparePatch(input, context),
});
