import * as v from 'valibot';
import { defineTool } from './tool.ts';

export const delegateTool = defineTool({
  name: 'delegate',
  description: 'Have a read-only helper with a fresh context research a task and report.',
  schema: v.object({ task: v.pipe(v.string(), v.trim(), v.minLength(1)) }),
  parallel: true,
  async prepare({ task }, { delegate }) {
    return { subject: task, effects: [], run: ({ signal, onOutput }) => delegate(task, signal, onOutput) };
  },
});
