import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { PATIENT, randomSource, rounds } from '../support/seeded.mjs';

const KILLS = rounds(5, 334);
const WINDOW = 8000;
const contentOf = (n) => `version ${n}\n`.repeat(200);

/** Never asks for the same thing twice, so anything that happens twice is devstation's doing. */
function endlessWork(random, onRequest) {
  let n = 0;
  const kinds = [
    () => [{ shell: `echo ${++n} >> log` }, { shell: `echo ${++n} >> log; sleep 0.02; seq 400` }],
    () => [{ shell: `echo ${++n} >> log; sleep 600 &` }],
    () => [
      { tool: 'read', args: { path: 'whole.txt' } },
      { tool: 'write', args: { path: 'whole.txt', content: contentOf(++n) } },
    ],
    () => [{ tool: 'edit', args: { path: 'edited.txt', old_string: 'end\n', new_string: `${++n}\nend\n` } }],
    () => [{ shell: `echo ${++n} >> log`, args: { outside: true } }],
  ];
  return ({ body }) => {
    onRequest();
    if (!body.tools?.length) return { text: 'Work went on.' };
    return { reasoning: 'Next.', text: 'On it. '.repeat(250), calls: kinds[random(kinds.length)]() };
  };
}

function processesOf(project) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'latin1').includes(`HOME=${project.home}\0`);
    } catch {
      return false;
    }
  });
}

const wholeRecords = (project) => {
  const text = existsSync(project.journalPath()) ? project.read(project.journalPath()) : '';
  return text.slice(0, text.lastIndexOf('\n') + 1);
};

test.runIf(process.platform === 'linux').each(['openai-compatible', 'openai', 'anthropic'])(
  `${KILLS} kills at random moments over %s lose nothing, repeat nothing and leave nothing running`,
  PATIENT,
  async (provider) => {
    const random = randomSource(provider.length);
    const files = { 'whole.txt': contentOf(0), 'edited.txt': 'end\n', log: '' };
    const project = await createProject({ provider, files, settings: { contextWindow: WINDOW } });
    project.server.configure({ contextWindow: WINDOW });
    await project.run([{ text: 'Ready.' }]);
    let onRequest = () => {};
    const step = endlessWork(random, () => onRequest());

    for (let kills = 0; kills < KILLS; ) {
      const before = wholeRecords(project);
      project.server.load(Array(1000).fill(step));
      const asked = new Promise((resolve) => (onRequest = resolve));
      // Without -y the run is saved at the next approval, which a later one takes up.
      const note = kills === 0 || random(5) === 0 ? [`note ${kills}`] : [];
      const { child, done } = project.start(['resume', ...note, ...(random(3) ? ['-y'] : [])]);
      if (kills === 0 || random(6)) await Promise.race([asked, done]);
      await Promise.race([sleep(random(200)), done]);
      child.kill('SIGKILL');
      const { code, signal, stderr } = await done;
      if (signal) kills++;
      else expect(code, stderr).toBe(10);

      await expect.poll(() => processesOf(project)).toEqual([]);
      expect(project.server.refusals).toEqual([]);
      expect(wholeRecords(project).startsWith(before)).toBe(true);
      expect(project.read('whole.txt')).toBe(contentOf(/\d+/.exec(project.read('whole.txt'))[0]));
      expect(project.read('edited.txt')).toMatch(/^(\d+\n)*end\n$/);
    }

    project.server.load(Array(5).fill({ text: 'Done.' }));
    expect((await project.cli(['resume', 'finish now', '-y'])).json.outcome).toBe('done');
    const effects = `${project.read('log')}${project.read('edited.txt')}`.trim().split('\n');
    expect(effects).toEqual([...new Set(effects)]);
    const calls = project.events().flatMap((event) => event.calls ?? []);
    expect(project.results().map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id));
    const reported = project
      .results()
      .flatMap(({ command }) => (command?.exitCode === 0 ? /\d+/.exec(command.command)[0] : []));
    expect(effects).toEqual(expect.arrayContaining(reported));
    expect(project.git('status', '--porcelain', '--untracked-files')).not.toContain('??');
  },
);
