// A project and a home folder with as much of everything as a busy user has, or a multiple of that.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { multiply, repeatTurn, sampleConversation, save } from './history.mjs';

const USUAL = { files: 1000, conversations: 200, events: 1000, skills: 100, notes: 20, turns: 3000, changed: 100 };
const HOUR_MS = 3_600_000;

export const sizeOf = (factor) =>
  Object.fromEntries(Object.entries(USUAL).map(([name, count]) => [name, count * factor]));

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const personal = (agent, ...parts) => join(agent.env.HOME, '.devstation', ...parts);

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function addKnowledge(agent, { skills, notes, turns }) {
  for (let n = 0; n < skills; n++) {
    const text = `---\nname: task-${n}\ndescription: Carries out chore ${n}\n---\n\n${'Do the next step.\n'.repeat(100)}`;
    write(personal(agent, 'skills', `task-${n}`, 'SKILL.md'), text);
  }
  write(join(agent.cwd, '.devstation/memory.md'), times(notes, (n) => `- Fact ${n} of the project\n`).join(''));
  const stats = personal(agent, 'stats.jsonl');
  const last = JSON.parse(readFileSync(stats, 'utf8').split('\n').at(-1));
  const line = (n) => JSON.stringify({ ...last, at: last.at - (n % 8000) * HOUR_MS, id: `c${Math.floor(n / 10)}` });
  write(stats, times(turns, line).join('\n'));
}

/** Returns the id of the long conversation. */
export async function populate(context, size) {
  const { agent } = context;
  execFileSync('git', ['reset', '-q', '--hard'], agent);
  rmSync(join(agent.cwd, 'table.txt'), { force: true });
  const sample = await sampleConversation(context);
  multiply(agent, sample, size.conversations);
  save(agent, sample.id, repeatTurn(sample.lines, size.events));
  addKnowledge(agent, size);
  return sample.id;
}
