// The session's turns: starting one, steering it, and what follows its end.
import type { Session } from '../command/command.ts';
import { maskSecrets } from '../host/secrets.ts';
import type { AgentEvent, UserInput } from '../journal/events.ts';
import type { Job, Jobs } from './jobs.ts';
import type { Stage } from './stage.ts';

type Setting = {
  session: Session;
  jobs: Jobs;
  stage: Stage;
  giveBack(texts: string[]): void;
  /** Rejects when there is no model, and none gets set up. */
  ensureModel(signal: AbortSignal): Promise<unknown>;
};

type Turns = {
  /** Undefined between turns. Holds the messages that the running turn has not taken yet. */
  readonly steering: readonly UserInput[] | undefined;
  /** Without input it carries on. */
  job(input?: UserInput): Job;
  /** Steers the running turn, or else is the next job. It takes the place of an offered plan. */
  take(input?: UserInput): void;
  /** Turns to the session's current agent, whose conversation may be a stored one. */
  attach(isStored: boolean): void;
};

export function createTurns({ session, jobs, stage, giveBack, ensureModel }: Setting): Turns {
  let steering: UserInput[] | undefined;
  /** The checklist was made in plan mode, and is not left over from earlier work. */
  let planned = false;
  let offer: AbortController | undefined;

  const job = (input?: UserInput): Job => ({ text: input?.text, run: (signal) => run(input, signal) });

  function onEvent(event: AgentEvent): void {
    const next = steering?.[0];
    if (event.type === 'user.message' && next && event.text === maskSecrets(next.text.toWellFormed()))
      steering?.shift();
    if (event.type === 'mode.changed') planned = false;
    if (event.type === 'tool.finished' && event.plan) planned = true;
    stage.view.push(event);
  }

  async function run(input: UserInput | undefined, signal: AbortSignal): Promise<void> {
    await ensureModel(signal).catch((error) => {
      if (input) stage.echo(input.text);
      throw error;
    });
    const untaken: UserInput[] = [];
    steering = untaken;
    const { outcome } = await session.agent.runTurn(input, signal).finally(() => {
      steering = undefined;
      jobs.addFirst(...untaken.map(job));
    });
    if (outcome !== 'done' || signal.aborted) giveBack(jobs.withdraw());
    else if (planned && jobs.waiting.length === 0) {
      offer = new AbortController();
      await (await import('./work.ts')).offerPlan(session, stage, AbortSignal.any([signal, offer.signal]));
    }
  }

  return {
    get steering() {
      return steering;
    },
    job,
    take(input) {
      if (steering && input) {
        steering.push(input);
        session.agent.steer(input);
      } else jobs.addFirst(job(input));
      offer?.abort();
    },
    attach(isStored) {
      planned = isStored;
      session.agent.subscribe(onEvent);
    },
  };
}
