// devstation beside much history and many files.
import { runHeadless } from '../processes.mjs';
import { GOAL, runScript, SCRATCH_FILE } from './headless.mjs';
import { linesOf, multiply, onlyId, repeatTurn, sampleConversation, save, withoutState } from './history.mjs';
import { prompt } from './interactive.mjs';

const CONVERSATIONS = 2000;
const EVENTS = 10_000;
export const MANY_FILES = 50_000;

const resumeOf = (agent) => [agent.bin, 'resume', onlyId(agent), GOAL, '-y'];

export const sessions = (context) =>
  withoutState(context.agent, async () => {
    const { agent } = context;
    multiply(agent, await sampleConversation(context), CONVERSATIONS);
    const list = async () => {
      const { wallMs, output } = await runHeadless([agent.bin, 'sessions'], agent);
      const listed = JSON.parse(output).length;
      if (listed !== CONVERSATIONS) throw new Error(`${listed} of ${CONVERSATIONS} conversations were listed`);
      return wallMs;
    };
    return { 'first listing, ms': await list(), 'next listing, ms': await list() };
  });

export const resume = (context) =>
  withoutState(context.agent, async () => {
    const { agent } = context;
    const { id, lines } = await sampleConversation(context);
    save(agent, id, repeatTurn(lines, EVENTS));
    const { startedAt, requests } = await runScript(context, [], { argv: resumeOf(agent) });
    const session = await prompt(context, ['resume', id]);
    return {
      'headless: spawn to first request, ms': requests[0].at - startedAt,
      'session: spawn to echoed key, ms': session['spawn to echoed key, ms'],
      'session: spawn to first request, ms': session['spawn to first request, ms'],
      'messages sent': requests[0].body.messages.length,
    };
  });

/** How long a first and a second turn take, when each writes one file by a command, and a third that only reads. */
const twoTurns = (agent, server) =>
  withoutState(agent, async () => {
    const turn = async (n, argv) => {
      const run = await runScript({ agent, server }, [`echo ${n} > ${SCRATCH_FILE}`], { argv });
      const events = linesOf(agent, onlyId(agent)).map((line) => JSON.parse(line));
      const saved = events.find((event) => event.type === 'checkpoint.saved' && event.turn === n);
      if (!saved?.files.some(({ path }) => path === SCRATCH_FILE)) throw new Error(`turn ${n} has no checkpoint`);
      return run;
    };
    const [first, later] = [await turn(1), await turn(2, resumeOf(agent))];
    const reading = await runScript({ agent, server }, ['pwd'], { argv: resumeOf(agent) });
    return { first, later, reading };
  });

// The model answers at once, so none of the work hides behind its thinking time.
export async function checkpoint({ agent, server, agentIn }) {
  const small = await twoTurns(agent, server);
  const large = await twoTurns(agentIn(MANY_FILES), server);
  // The reading turn takes no checkpoint, so what the files add to it is not the checkpoint's doing.
  const rowsOf = (turn) => [
    [`${turn} turn, 20 files, ms`, small[turn].wallMs],
    [`${turn} turn, added by 50,000 files, ms`, large[turn].wallMs - small[turn].wallMs],
    [`${turn} turn, CPU added by 50,000 files, ms`, large[turn].cpuMs - small[turn].cpuMs],
  ];
  return Object.fromEntries(Object.keys(small).flatMap(rowsOf));
}
