import { join } from 'node:path';
import * as v from 'valibot';
import { MEMORY_FILE } from '../workspace/knowledge/places.ts';
import { defineTool } from './tool.ts';

export const rememberTool = defineTool({
  name: 'remember',
  description: 'Save a lasting fact for later conversations.',
  schema: v.object({ note: v.string() }),
  async prepare({ note }, { workspace }) {
    const { addNote, cleanNote } = await import('../workspace/memory.ts');
    const text = cleanNote(note);
    return {
      subject: text,
      effects: [{ kind: 'note', path: join(workspace.state, MEMORY_FILE) }],
      async run() {
        const { isNew } = await addNote(workspace, text);
        return isNew ? { text: 'Saved.', summary: 'saved' } : { text: 'Already saved.', summary: 'already saved' };
      },
    };
  },
});
