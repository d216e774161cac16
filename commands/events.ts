import { jsonLine, writeLine } from '../src/cli/output.ts';
import type { CommandContext } from '../src/command/command.ts';
import { nearestName } from '../src/command/find.ts';
import { EVENT_TYPES } from '../src/control/public-event.ts';
import { inRounds } from '../src/control/rounds.ts';
import { workspaceEvents } from '../src/control/workspace-events.ts';
import { describeError, UserError } from '../src/host/errors.ts';

const VERSION = 1;

function wantedTypes({ flags }: CommandContext): string[] | undefined {
  const types = flags.type === undefined ? undefined : String(flags.type).split(/\s*,\s*/);
  const unknown = types?.find((type) => !EVENT_TYPES.includes(type));
  if (unknown === undefined) return types;
  const nearest = nearestName(EVENT_TYPES, unknown);
  const hint = nearest ? `Did you mean ${nearest}?` : `The types are: ${EVENT_TYPES.join(', ')}.`;
  throw new UserError('unknown-type', `There is no event type "${unknown}". ${hint}`);
}

export async function run(context: CommandContext): Promise<undefined> {
  const { workspace, signal } = context;
  const types = wantedTypes(context);
  const write = (fields: object): void => writeLine(process.stdout, jsonLine({ v: VERSION, ...fields }));
  const catchUp = workspaceEvents(
    workspace,
    (conversation, { type, ts, ...rest }) => {
      if (!types || types.includes(String(type))) write({ type, ts, conversation, ...rest });
    },
    (error) => {
      const { message, code } = describeError(error);
      writeLine(process.stderr, jsonLine({ error: message, code }));
    },
  );
  write({ type: 'stream.ready', ts: new Date().toISOString(), workspace: workspace.root });
  await inRounds(signal, catchUp);
  catchUp();
  signal.throwIfAborted();
}
