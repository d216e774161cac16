import type { Agent } from '../agent/agent.ts';
import { describeError } from '../host/errors.ts';

export function joinWhenItComes(agent: Agent, late: Promise<string>, isOver: () => boolean): void {
  late.then(
    (text) => text && !isOver() && agent.steer({ text: 'This text was piped in with the request:', attached: text }),
    (error) => isOver() || agent.record({ type: 'notice', text: describeError(error).message }),
  );
}
