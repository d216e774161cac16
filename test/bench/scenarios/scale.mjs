// devstation beside much history and many files. Journals are multiplied from one that it has just written,
// so they are always in the current format.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runHeadless } from '../processes.mjs';
import { GOAL, runScript, SCRATCH_FILE } from './headless.mjs';
import { prompt } from './interactive.mjs';

const CONVERSATIONS = 2000;
const EVENTS = 10_000;
export const MANY_FILES = 50_000;

const sessionsOf = (agent) => join(agent.cwd, '.devstation/sessions');
const journalOf = (agent, id) => join(sessionsOf(agent), id, 'events.jsonl');
const linesOf = (agent, id) => readFileSync(journalOf(agent, id), 'utf8').trimEnd().split('\n');
const onlyId = (agent) => readdirSync(sessionsOf(agent))[0];
const resumeOf = (agent) => [agent.bin, 'resume', onlyId(agent), GOAL, '-y'];

function save(agent, id, lines) {
  mkdirSync(dirname(journalOf(agent, id)), { recursive: true });
  writeFileSync(journalOf(agent, id), `${lines.join('\n')}\n`, { mode: 0o600 });
}

/** Runs `use` in a workspace that devstation has never seen, and leaves it so. */
async function withoutState(agent, use) {
  const forget = () => rmSync(join(agent.cwd, '.devstation'), { recursive: true, force: true });
  forget();
  return use().finally(forget);
}

/** A turn of ten commands that each print some 300 bytes. */
async function sampleConversation(context) {
  const commands = Array.from({ length: 10 }, (_, n) => `seq ${n} ${n + 100}`);
  await runScript(context, commands);
  const id = onlyId(context.agent);
  return { id, lines: linesOf(context.agent, id) };
}

export const sessions = (context) =>
  withoutState(context.agent, async () => {
    const { agent } = context;
    const { id, lines } = await sampleConversation(context);
    for (let n = 1; n < CONVERSATIONS; n++) {
      const copy = n.toString(36).padStart(id.length, '0');
      const renamed = lines.map((line) => line.replaceAll(id, copy));
      save(agent, copy, renamed);
    }
    const list = async () => {
      const { wallMs, output } = await runHeadless([agent.bin, 'sessions'], agent);
      const listed = JSON.parse(output).length;
      if (listed !== CONVERSATIONS) throw new Error(`${listed} of ${CONVERSATIONS} conversations were listed`);
      return wallMs;
    };
    return { 'first listing, ms': await list(), 'next listing, ms': await list() };
  });

function repeatTurn(lines) {
  const events = lines.map((line) => JSON.parse(line));
  const isOnce = ({ type }) => /^(conversation\.started|context\.set|\w+\.changed)$/.test(type);
  const turnEvents = events.filter((event) => !isOnce(event));
  const long = [...lines];
  for (let turn = 2; long.length < EVENTS; turn++) {
    const renumber = (key, value) => {
      if (key === 'turn') return turn;
      return key === 'id' || key === 'callId' ? `${value}_${turn}` : value;
    };
    long.push(...turnEvents.map((event) => JSON.stringify(event, renumber)));
  }
  return long;
}

export const resume = (context) =>
  withoutState(context.agent, async () => {
    const { agent } = context;
    const { id, lines } = await sampleConversation(context);
    save(agent, id, repeatTurn(lines));
    const { startedAt, requests } = await runScript(context, [], { argv: resumeOf(agent) });
    const session = await prompt(context, ['resume', id]);
    return {
      'headless: spawn to first request, ms': requests[0].at - startedAt,
      'session: spawn to echoed key, ms': session['spawn to echoed key, ms'],
      'session: spawn to first request, ms': session['spawn to first request, ms'],
      'messages sent': requests[0].body.messages.length,
    };
  });

/** How long a first and a second turn take, when each writes one file by a command. */
const twoTurns = (agent, server) =>
  withoutState(agent, async () => {
    const turn = async (n, argv) => {
      const { wallMs } = await runScript({ agent, server }, [`echo ${n} > ${SCRATCH_FILE}`], { argv });
      const events = linesOf(agent, onlyId(agent)).map((line) => JSON.parse(line));
      const saved = events.find((event) => event.type === 'checkpoint.saved' && event.turn === n);
      if (!saved?.files.some(({ path }) => path === SCRATCH_FILE)) throw new Error(`turn ${n} has no checkpoint`);
      return wallMs;
    };
    return { first: await turn(1), later: await turn(2, resumeOf(agent)) };
  });

// The model answers at once, so none of the work hides behind its thinking time.
export async function checkpoint({ agent, server, agentIn }) {
  const small = await twoTurns(agent, server);
  const large = await twoTurns(agentIn(MANY_FILES), server);
  return {
    'first turn, 20 files, ms': small.first,
    'first turn, added by 50,000 files, ms': large.first - small.first,
    'later turn, 20 files, ms': small.later,
    'later turn, added by 50,000 files, ms': large.later - small.later,
  };
}
