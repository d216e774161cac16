import { type ClientContext, methods, type NewSessionResponse } from '@agentclientprotocol/sdk';

type Modes = { usual: string; all: string[]; set(mode: string): Promise<unknown> };

const PLANNING = ['plan', 'read-only'];

/** Agents offer their modes in either of two ways. */
function modesOf(agent: ClientContext, { sessionId, modes, configOptions }: NewSessionResponse): Modes | undefined {
  if (modes) {
    return {
      usual: modes.currentModeId,
      all: modes.availableModes.map(({ id }) => id),
      set: (modeId) => agent.request(methods.agent.session.setMode, { sessionId, modeId }),
    };
  }
  const option = configOptions?.find(({ category }) => category === 'mode');
  if (option?.type !== 'select') return undefined;
  return {
    usual: option.currentValue,
    all: option.options.flatMap((each) => ('group' in each ? each.options : each)).map(({ value }) => value),
    set: (value) => agent.request(methods.agent.session.setConfigOption, { sessionId, configId: option.id, value }),
  };
}

/** Only plan mode is passed on. In auto mode the agent must still ask, so that critical actions reach the gate. */
export function planSwitch(agent: ClientContext, session: NewSessionResponse): (on: boolean) => Promise<void> {
  let wasOn = false;
  return async (on) => {
    // Plan mode is set before every prompt, in case the agent has left it.
    if (!on && !wasOn) return;
    const modes = modesOf(agent, session);
    const planning = modes?.all.find((mode) => PLANNING.includes(mode));
    if (modes && planning) await modes.set(on ? planning : modes.usual);
    wasOn = on;
  };
}
