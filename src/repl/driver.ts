// What the session does with a line, whichever front end read it. The agent loads behind the first frame.

import type { Agent } from '../agent/agent.ts';
import { modeFromFlags } from '../command/agent-options.ts';
import type { CommandContext, Flags, Session } from '../command/command.ts';
import { deferred } from '../host/waiting.ts';
import type { Mode, UserInput } from '../journal/events.ts';
import { inert } from '../terminal/inert.ts';
import type { Waiting } from './footer.ts';
import { createJobs } from './jobs.ts';
import { fitsInTurn, type Line } from './line.ts';
import type { Standing } from './rule.ts';
import { isFullSession, type Stage } from './stage.ts';
import { createTurns } from './turns.ts';

export type Start = {
  id?: string;
  input?: UserInput;
  /** Goes on with the last turn if that is unfinished. */
  carryOn?: boolean;
};

type Front = {
  stage: Stage;
  changed(): void;
  /** Lines that were typed but will not be sent. */
  giveBack(texts: string[]): void;
};

export type Driver = {
  /** Rejects when there can be no session, as with an unknown id. Lines may be submitted before it. */
  start(): Promise<void>;
  /** During a turn, a message steers it unless it is for `later`. */
  submit(line: Line, later?: boolean): void;
  state(): { standing: Standing; working: boolean; waiting: Waiting[] };
  /** For looking things up on the session's behalf. It has a session once a conversation is open. */
  context(): CommandContext;
  cycleMode(): void;
  interrupt(): void;
  settled(): Promise<void>;
  leave(): void;
  /** Resolves when the user asks to leave. */
  left: Promise<void>;
  /** Stops the work and releases the conversation. */
  close(): Promise<void>;
};

const NEXT_MODE: Record<Mode, Mode> = { normal: 'auto', auto: 'plan', plan: 'normal' };

/** Work that the user stopped in a session stays stopped until they say more. */
const awaitsMore = ({ conversation: { turn } }: Agent): boolean =>
  turn !== undefined && turn.outcome !== 'done' && (turn.front === 'run' || turn.outcome !== 'interrupted');

const work = () => import('./work.ts');

export function createDriver(context: CommandContext, start: Start, { stage, changed, giveBack }: Front): Driver {
  const jobs = createJobs(stage.complain, changed);
  const { promise: left, resolve: leave } = deferred<void>();
  const { promise: opened, resolve: markOpened } = deferred<void>();
  let agent: Agent | undefined;
  let firstMode = modeFromFlags(context.flags);

  const session: Session = {
    get agent() {
      return agent as Agent;
    },
    open,
    send: take,
    exit: leave,
    aside: stage.aside,
  };

  const turns = createTurns({
    session,
    jobs,
    stage,
    giveBack,
    ensureModel: (signal) => session.agent.useModel().catch((error) => setUpAfter(error, signal)),
  });

  async function open(id?: string, flags: Flags = {}): Promise<void> {
    if (id && id === agent?.conversation.id) return;
    const { openConversation } = await work();
    const previous = agent;
    const next = await openConversation({ ...context, flags: { ...context.flags, ...flags } }, stage, {
      id,
      previous,
      onInput,
    });
    agent = next;
    if (!previous && firstMode) next.setMode(firstMode);
    turns.attach(Boolean(id));
    await previous?.close();
    // A first message looks for the model itself.
    if (previous || !start.input) {
      await next.useModel().catch((error) => jobs.addFirst({ run: (signal) => setUpAfter(error, signal) }));
    }
    changed();
  }

  function inSession(signal: AbortSignal): CommandContext & { session: Session } {
    return { ...context, session, signal, print: stage.say, questions: async () => stage.questions };
  }

  const setUpAfter = async (error: unknown, signal: AbortSignal): Promise<void> =>
    (await import('../setup/first-run.ts')).firstRun(error, inSession(signal));

  async function runLine(line: Line, signal: AbortSignal): Promise<void> {
    await opened;
    const input = await (await work()).interpret(line, inSession(signal), stage, giveBack);
    if (!input) return;
    if (signal.aborted) giveBack([line.text]);
    else take(input);
  }

  function take(input?: UserInput): void {
    turns.take(input);
    changed();
  }

  /** From another terminal. It is always a message, never a command. */
  function onInput(input?: UserInput): void {
    if (input && !isFullSession()) stage.say(`Sent from elsewhere: ${inert(input.text)}`);
    take(input);
  }

  function submit(line: Line, later = false): void {
    if (turns.steering && !later && fitsInTurn(line, context.commands))
      runLine(line, context.signal).catch(stage.complain);
    else jobs.add({ text: line.text, run: (signal) => runLine(line, signal) });
  }

  if (start.input) jobs.add({ run: (signal) => opened.then(() => turns.job(start.input).run(signal)) });

  return {
    async start() {
      await open(start.id);
      if (start.carryOn && !jobs.running && awaitsMore(session.agent)) jobs.add(turns.job());
      markOpened();
    },
    submit,
    state: () => ({
      standing: { folder: context.workspace.cwd, mode: firstMode ?? 'normal', ...agent?.conversation },
      working: Boolean(jobs.running),
      waiting: [
        ...(turns.steering ?? []).map(({ text }) => ({ text, steers: true })),
        ...jobs.waiting.flatMap(({ text }) => (text ? { text, steers: false } : [])),
      ],
    }),
    context: () => ({ ...context, session: agent && session }),
    cycleMode() {
      if (agent) agent.setMode(NEXT_MODE[agent.conversation.mode]);
      else firstMode = NEXT_MODE[firstMode ?? 'normal'];
    },
    interrupt() {
      jobs.abort();
      if (!turns.steering) giveBack(jobs.withdraw());
    },
    settled: () => opened.then(jobs.settled),
    leave,
    left,
    async close() {
      if (!agent) return;
      jobs.withdraw();
      jobs.abort();
      await jobs.settled();
      await agent.close();
      (await work()).sayHowToResume(context, agent, stage);
    },
  };
}
