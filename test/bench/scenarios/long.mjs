// One session of many turns, each a command that writes a file and an answer.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { usage } from '../processes.mjs';
import { median } from '../report.mjs';
import { inTerminal } from '../terminal.mjs';
import { SCRATCH_FILE } from './headless.mjs';
import { linesOf, onlyId, withoutState } from './history.mjs';
import { typeUntilEchoed } from './interactive.mjs';

const TURNS = 2000;
/** Long enough to hold several compactions, between which the requests grow. */
const COMPARED = 400;
const CONTEXT_TOKENS = 128_000;
const MEMORY_EVERY = 10;
const BYTES_PER_TOKEN = 4;

async function takeTurn(terminal, server, n) {
  const [goal, answer] = [`Goal ${n}.`, `Finished ${n}.`];
  // With real token counts the session compacts, as it would with a model.
  const counted = (step) => (request) => ({
    ...step,
    usage: { input: Math.ceil(request.raw.length / BYTES_PER_TOKEN) },
  });
  server.load([{ shell: `echo ${n} >> ${SCRATCH_FILE}; seq ${n} ${n + 600}` }, { text: answer }].map(counted));
  await terminal.type(goal);
  await terminal.until(goal, () => terminal.shows(goal), { everyMs: 1 });
  const sentAt = performance.now();
  await terminal.press('Enter');
  const shownAt = await terminal.until(answer, () => terminal.shows(answer), { everyMs: 2, timeoutMs: 10_000 });
  const [call, result] = server.main;
  return { step: result.at - call.doneAt, turn: shownAt - sentAt, ...(n % MEMORY_EVERY === 0 && usage()) };
}

function rowsOf(name, turns) {
  const samples = turns.filter(({ rssMb }) => rssMb);
  return {
    [`${name}: step, ms`]: median(turns.map(({ step }) => step)),
    [`${name}: Enter to answer, ms`]: median(turns.map(({ turn }) => turn)),
    [`${name}: CPU a turn, ms`]: (samples.at(-1).cpuMs - samples[0].cpuMs) / (samples.length - 1) / MEMORY_EVERY,
    [`${name}: RSS, MB`]: median(samples.map(({ rssMb }) => rssMb)),
  };
}

export const long = ({ agent, server }) =>
  withoutState(agent, async () => {
    mkdirSync(join(agent.cwd, '.devstation'));
    writeFileSync(join(agent.cwd, '.devstation/config.json'), JSON.stringify({ contextWindow: CONTEXT_TOKENS }));
    const turns = [];
    await inTerminal([agent.bin, '-y'], agent, async (terminal) => {
      await typeUntilEchoed(terminal, 250);
      await terminal.press('C-u');
      for (let n = 1; n <= TURNS; n++) turns.push(await takeTurn(terminal, server, n));
    });
    const file = join(agent.cwd, SCRATCH_FILE);
    const ran = readFileSync(file, 'utf8').trimEnd().split('\n').length;
    rmSync(file);
    if (ran !== TURNS) throw new Error(`${ran} commands ran in ${TURNS} turns`);
    const types = linesOf(agent, onlyId(agent)).map((line) => JSON.parse(line).type);
    return {
      ...rowsOf(`first ${COMPARED} turns`, turns.slice(0, COMPARED)),
      ...rowsOf(`last ${COMPARED} turns`, turns.slice(-COMPARED)),
      compactions: types.filter((type) => type === 'output.hidden' || type === 'history.compacted').length,
    };
  });
