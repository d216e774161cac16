import * as v from 'valibot';
import { defineTool } from './tool.ts';

const schema = v.object({
  command: v.string(),
  timeout: v.optional(v.pipe(v.number(), v.description('Seconds; default 120'))),
  background: v.optional(v.pipe(v.boolean(), v.description('For servers'))),
  outside: v.optional(v.pipe(v.boolean(), v.description('Leave the sandbox, if it blocked this'))),
});

export type ShellArguments = v.InferOutput<typeof schema>;

export const shellTool = defineTool({
  name: 'shell',
  description: 'Run a bash command. Each starts afresh in the working folder, with no stdin.',
  schema,
  prepare: async (args, context) => (await import('./shell-call.ts')).prepareShellCall(args, context),
});
