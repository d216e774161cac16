// The panes that exist: finding one, and sending to it.
import { descendsFrom } from '../control/caller.ts';
import { exchange } from '../control/deliver.ts';
import { UserError } from '../host/errors.ts';
import { isAgent, isAgentPane, PANE_MARKER } from './agent-limits.ts';
import { PATIENCE_SECONDS } from './call.ts';
import type { Multiplexer, Pane } from './multiplexer.ts';
import { type Presence, presences } from './presence.ts';

type Target = Pane & { isOwn: boolean; presence?: Presence };

const MOST_BYTES = 100_000;
/** They would be keys, or end a paste early. */
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f]/;

export async function listTargets({ list, place }: Multiplexer): Promise<Target[]> {
  const panes = await list();
  const here = presences().filter(({ server }) => server === place.server);
  return panes.map((pane) => {
    const inPane = here.filter((presence) => presence.pane === pane.id);
    const presence = inPane.find(({ phase }) => phase !== 'idle') ?? inPane[0];
    const isOwn = pane.id === place.pane || inPane.some(({ pid }) => descendsFrom(pid));
    return { ...pane, isOwn, ...(presence && { presence, program: 'devstation', state: presence.phase }) };
  });
}

export async function findTarget(multiplexer: Multiplexer, name: string): Promise<Target> {
  const target = (await listTargets(multiplexer)).find(({ id, number }) => name === id || name === number);
  if (target) return target;
  throw new UserError('unknown-pane', `There is no pane "${name}". See \`devstation pane list\`.`);
}

function checkText(text: string): void {
  if (CONTROL.test(text)) throw new UserError('usage', 'Not sent: the text holds control characters. Remove them.');
  if (Buffer.byteLength(text) > MOST_BYTES) {
    throw new UserError('usage', 'Not sent: the text is over 100 kB. Put it in a file and send its name.');
  }
}

function checkTarget({ place }: Multiplexer, { id, isOwn, state, presence }: Target): void {
  if (isOwn) throw new UserError('own-pane', `Not sent: ${id} is this pane. Name another.`);
  if (state === 'needs-input') {
    throw new UserError('pane-asking', `Not sent: ${id} is asking a question, and text never answers one. Go there.`);
  }
  if (state === 'running' || presence?.front === 'run') {
    throw new UserError('pane-busy', `Not sent: ${id} is in the middle of a turn. Try again when it is idle.`);
  }
  if (process.env[PANE_MARKER]) {
    throw new UserError('not-owner', 'Not sent: the agent opened this pane, so it cannot send. Use one of your own.');
  }
  if (!presence && isAgent() && !isAgentPane(place, id)) {
    throw new UserError(
      'not-owner',
      `Not sent: ${id} is the user's pane. A command that devstation runs types only into panes that it opened with \`devstation pane split\`.`,
    );
  }
}

/**
 * A devstation session gets a message through its mailbox and no keys, so the text is never a slash command, and cannot
 * answer a question that opens at that very moment.
 */
export async function sendTo(
  multiplexer: Multiplexer,
  name: string,
  typed: string,
  signal: AbortSignal,
): Promise<Target> {
  const text = typed.replaceAll('\r\n', '\n');
  checkText(text);
  const target = await findTarget(multiplexer, name);
  checkTarget(multiplexer, target);
  if (!target.presence) return multiplexer.type(target.id, text).then(() => target);
  const { id, folder, pid } = target.presence;
  const route = { id, folder, writer: pid, deadline: Date.now() + PATIENCE_SECONDS * 1000, signal };
  if (await exchange(route, { type: 'send', text })) return target;
  throw new UserError('unreachable', `Not sent: the session in ${target.id} has just ended.`);
}
