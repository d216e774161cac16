import * as v from 'valibot';
import { UserError } from '../host/errors.ts';
import type { Phase } from '../terminal/attention.ts';
import { call } from './call.ts';
import type { Layout, Multiplexer, Pane } from './multiplexer.ts';
import type { Place } from './place.ts';

const optionalText = v.nullish(v.string(), '');
const listingSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.array(
    v.object({
      id: v.string(),
      index: v.number(),
      title: optionalText,
      workingDirectory: optionalText,
      agentTool: optionalText,
      agentStatus: optionalText,
    }),
  ),
);

function phaseOf(status: string): Phase | undefined {
  if (/input/i.test(status)) return 'needs-input';
  if (/running|starting|compacting/i.test(status)) return 'running';
  return status ? 'idle' : undefined;
}

function parsePanes(listing: string): Pane[] {
  const parsed = v.safeParse(listingSchema, listing);
  if (!parsed.success) throw new UserError('multiplexer', "Zentty's list of panes was not understood. Update Zentty.");
  return parsed.output.map(({ id, index, title, workingDirectory, agentTool, agentStatus }) => ({
    id,
    number: String(index),
    title,
    folder: workingDirectory,
    program: agentTool,
    state: phaseOf(agentStatus),
  }));
}

function opening(layout: Layout): string[] {
  if (layout.kind === 'grid') return ['grid', `${layout.rows}x${layout.columns}`, '--worklane-id', 'new'];
  return layout.kind === 'overlay' ? ['overlay', 'open'] : ['split', layout.kind];
}

export function createZentty(place: Place, token: string): Multiplexer {
  const zentty = (...args: string[]): Promise<string> =>
    call('Zentty', process.env.ZENTTY_CLI_BIN ?? '', args, { env: { ZENTTY_PANE_TOKEN: token } });
  return {
    place,
    // A pane's token reaches the panes of its own worklane.
    list: async () =>
      parsePanes(await zentty('list', 'panes', '--worklane-id', process.env.ZENTTY_WORKLANE_ID ?? '', '--json')),
    open: (layout, script) => zentty(...opening(layout), '--', '/bin/sh', script),
    read: (pane, scrollback) =>
      zentty('pane', 'read', pane, ...(scrollback ? ['--scrollback', '--lines', `${scrollback}`] : [])),
    type: (pane, text) => zentty('pane', 'send', pane, '--paste', '--', text),
  };
}
