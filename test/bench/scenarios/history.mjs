// Journals are multiplied from one that devstation has just written, so they are always in the current format.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runScript } from './headless.mjs';

const sessionsOf = (agent) => join(agent.cwd, '.devstation/sessions');
const journalOf = (agent, id) => join(sessionsOf(agent), id, 'events.jsonl');
export const linesOf = (agent, id) => readFileSync(journalOf(agent, id), 'utf8').trimEnd().split('\n');
export const onlyId = (agent) => readdirSync(sessionsOf(agent))[0];

export function save(agent, id, lines) {
  mkdirSync(dirname(journalOf(agent, id)), { recursive: true });
  writeFileSync(journalOf(agent, id), `${lines.join('\n')}\n`, { mode: 0o600 });
}

/** Runs `use` in a workspace that devstation has never seen, and leaves it so. */
export async function withoutState(agent, use) {
  const forget = () => rmSync(join(agent.cwd, '.devstation'), { recursive: true, force: true });
  forget();
  return use().finally(forget);
}

/** A turn of ten commands that each print some 300 bytes. */
export async function sampleConversation(context) {
  const commands = Array.from({ length: 10 }, (_, n) => `seq ${n} ${n + 100}`);
  await runScript(context, commands);
  const id = onlyId(context.agent);
  return { id, lines: linesOf(context.agent, id) };
}

export function repeatTurn(lines, count) {
  const events = lines.map((line) => JSON.parse(line));
  const isOnce = ({ type }) => /^(conversation\.started|context\.set|\w+\.changed)$/.test(type);
  const turnEvents = events.filter((event) => !isOnce(event));
  const long = [...lines];
  for (let turn = 2; long.length < count; turn++) {
    const renumber = (key, value) => {
      if (key === 'turn') return turn;
      return key === 'id' || key === 'callId' ? `${value}_${turn}` : value;
    };
    long.push(...turnEvents.map((event) => JSON.stringify(event, renumber)));
  }
  return long;
}

/** Copies a conversation until there are `count`. */
export function multiply(agent, { id, lines }, count) {
  for (let n = 1; n < count; n++) {
    const copy = n.toString(36).padStart(id.length, '0');
    const renamed = lines.map((line) => line.replaceAll(id, copy));
    save(agent, copy, renamed);
  }
}
