// What the session does with a line, whichever front end read it. The agent loads behind the first frame.

import type { Agent } from '../agent/agent.ts';
import { modeFromFlags } from '../command/agent-options.ts';
import type { CommandContext, Flags, Session } from '../command/command.ts';
import type { Workspace } from '../host/paths.ts';
import { maskSecrets } from '../host/secrets.ts';
import { deferred } from '../host/waiting.ts';
import type { AgentEvent, Mode, UserInput } from '../journal/events.ts';
import { inert } from '../terminal/inert.ts';
import type { Waiting } from './footer.ts';
import { createJobs, type Job } from './jobs.ts';
import { intentOf, type Line } from './line.ts';
import type { Standing } from './rule.ts';
import { isFullSession, type Stage } from './stage.ts';

export type Start = {
  id?: string;
  input?: UserInput;
  /** Goes on with the last turn if that is unfinished. */
  carryOn?: boolean;
};

export type Front = {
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
  /** Where the conversation works. */
  workspace(): Workspace;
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
/** These need not wait for a running turn. */
const AT_ONCE = [
  'plan',
  'approve',
  'exit',
  'quit',
  'help',
  'usage',
  'cost',
  'tools',
  'sessions',
  'rename',
  'pause',
  'send',
  'answer',
  'pane',
];
/** It leaves this conversation as it is. */
const FORK_INTO_PANE = /^\/fork\s(.*\s)?--pane(\s|$)/;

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
  /** Undefined between turns. Holds the messages that the running turn has not taken yet. */
  let steering: UserInput[] | undefined;
  /** The checklist was made in plan mode, and is not left over from earlier work. */
  let planned = false;
  let offer: AbortController | undefined;

  const session: Session = {
    get agent() {
      return agent as Agent;
    },
    open,
    send: (input) => jobs.addFirst(turn(input)),
    exit: leave,
    aside: stage.aside,
  };

  function onEvent(event: AgentEvent): void {
    if (event.type === 'user.message' && steering?.[0] && event.text === maskSecrets(steering[0].text.toWellFormed()))
      steering.shift();
    if (event.type === 'mode.changed') planned = false;
    if (event.type === 'tool.finished' && event.plan) planned = true;
    stage.view.push(event);
  }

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
    planned = Boolean(id);
    next.subscribe(onEvent);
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

  const turn = (input?: UserInput): Job => ({ text: input?.text, run: (signal) => runTurn(input, signal) });

  async function runTurn(input: UserInput | undefined, signal: AbortSignal): Promise<void> {
    const ready = session.agent.useModel().catch((error) => setUpAfter(error, signal));
    await ready.catch((error) => {
      if (input) stage.echo(input.text);
      throw error;
    });
    const untaken: UserInput[] = [];
    steering = untaken;
    const { outcome } = await session.agent.runTurn(input, signal).finally(() => {
      steering = undefined;
      jobs.addFirst(...untaken.map(turn));
    });
    if (outcome !== 'done' || signal.aborted) giveBack(jobs.withdraw());
    else if (planned && jobs.waiting.length === 0) {
      offer = new AbortController();
      await (await work()).offerPlan(session, stage, AbortSignal.any([signal, offer.signal]));
    }
  }

  async function runLine(line: Line, signal: AbortSignal): Promise<void> {
    await opened;
    const input = await (await work()).interpret(line, inSession(signal), stage, giveBack);
    if (!input) return;
    if (signal.aborted) giveBack([line.text]);
    else take(input);
  }

  function take(input?: UserInput): void {
    if (steering && input) {
      steering.push(input);
      session.agent.steer(input);
    } else jobs.addFirst(turn(input));
    changed();
  }

  /** From another terminal. It is always a message, never a command, and it takes the place of an offered plan. */
  function onInput(input?: UserInput): void {
    if (input && !isFullSession()) stage.say(`Sent from elsewhere: ${inert(input.text)}`);
    take(input);
    offer?.abort();
  }

  function submit(line: Line, later = false): void {
    const intent = intentOf(line);
    const fitsInTurn = intent.kind === 'message' || (intent.kind === 'command' && AT_ONCE.includes(intent.name));
    if (steering && (fitsInTurn || FORK_INTO_PANE.test(line.text)) && !later)
      runLine(line, context.signal).catch(stage.complain);
    else jobs.add({ text: line.text, run: (signal) => runLine(line, signal) });
  }

  if (start.input) jobs.add({ run: (signal) => opened.then(() => runTurn(start.input, signal)) });

  return {
    async start() {
      await open(start.id);
      if (start.carryOn && !jobs.running && awaitsMore(session.agent)) jobs.add(turn());
      markOpened();
    },
    submit,
    state: () => ({
      standing: { folder: context.workspace.cwd, mode: firstMode ?? 'normal', ...agent?.conversation },
      working: Boolean(jobs.running),
      waiting: [
        ...(steering ?? []).map(({ text }) => ({ text, steers: true })),
        ...jobs.waiting.flatMap(({ text }) => (text ? { text, steers: false } : [])),
      ],
    }),
    workspace: () => agent?.workspace ?? context.workspace,
    cycleMode() {
      if (agent) agent.setMode(NEXT_MODE[agent.conversation.mode]);
      else firstMode = NEXT_MODE[firstMode ?? 'normal'];
    },
    interrupt() {
      jobs.abort();
      if (!steering) giveBack(jobs.withdraw());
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
