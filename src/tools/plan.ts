import * as v from 'valibot';
import { defineTool } from './tool.ts';

const MOST_ITEMS = 100;

export const planTool = defineTool({
  name: 'plan',
  description: 'Replace the checklist.',
  schema: v.object({
    items: v.array(v.object({ text: v.string(), status: v.picklist(['todo', 'doing', 'done']) })),
  }),
  async prepare({ items }) {
    const plan = items.slice(0, MOST_ITEMS);
    const summary = `${plan.filter(({ status }) => status === 'done').length} of ${plan.length} done`;
    const cut = items.length > plan.length ? ` Only the first ${MOST_ITEMS} items were kept.` : '';
    return {
      subject: '',
      effects: [],
      run: async () => ({ text: `Checklist saved: ${summary}.${cut}`, summary, plan }),
    };
  },
});
