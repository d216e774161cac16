// npm run bench:index [folder…]: how often the index finds the right file, and how fast it is.
// Speed is measured on 10,000 source files: from the given folders, or else from the three packages, repeated.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadSource } from './load.mjs';
import { fetchPackage, readSections } from './packages.mjs';
import { askRipgrep } from './ripgrep.mjs';

const BIN = fileURLToPath(new URL('../../dist/devstation.cjs', import.meta.url));
const FILES = 10_000;
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'devstation-retrieval-')));
const median = (values) => Math.round(values.sort((a, b) => a - b)[values.length >> 1]);

function index(root, ...args) {
  const start = performance.now();
  const data = JSON.parse(
    execFileSync(process.execPath, [BIN, 'index', ...args], { cwd: root, env: { HOME: scratch } }),
  );
  return { data, wall: performance.now() - start };
}

async function accuracy(sections) {
  const { keywordsOf } = await loadSource('workspace/index/question.ts', scratch);
  const rows = sections.flatMap(({ spec, root, questions }) => {
    // First, so that ripgrep's count of the files is not thrown off by the index's own.
    const baselines = questions.map(({ question }) => askRipgrep(root, keywordsOf(question)));
    return questions.map(({ question, files, isHeldOut }, at) => {
      const orders = { index: index(root, question).data.map(({ path }) => path), ...baselines[at] };
      const places = Object.entries(orders).map(([name, paths]) => [
        name,
        paths.findIndex((path) => files.includes(path)) + 1,
      ]);
      return { groups: ['all', isHeldOut ? 'held out' : 'tuning', spec], places };
    });
  });
  for (const top of [5, 1]) {
    const table = {};
    for (const group of new Set(['all', 'tuning', 'held out', ...sections.map(({ spec }) => spec)])) {
      const places = rows.filter(({ groups }) => groups.includes(group)).map(({ places }) => places);
      const share = (column) => {
        const hits = places.filter((row) => row[column][1] >= 1 && row[column][1] <= top).length;
        return `${hits}/${places.length} ${Math.round((hits / places.length) * 100)}%`;
      };
      table[group] = Object.fromEntries(places[0].map(([name], column) => [name, share(column)]));
    }
    console.log(`The right file is in the top ${top}`);
    console.table(table);
  }
}

function gather(folders, root) {
  const files = folders.flatMap((folder, at) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && /\.([cm]?[jt]s|py|go|rs|java|c|h|cc|cpp|hpp)$/.test(entry.name))
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => ({ path, name: join(String(at), relative(folder, path)) })),
  );
  mkdirSync(root);
  return Array.from({ length: FILES }, (_, count) => {
    const at = files.length > FILES ? Math.floor((count * files.length) / FILES) : count;
    const { path, name } = files[at % files.length];
    const copy = join(root, String(Math.floor(at / files.length)), name);
    cpSync(path, copy);
    return copy;
  });
}

async function speed(folders, questions) {
  const root = join(scratch, 'large');
  const files = gather(folders, root);
  const builds = Array.from({ length: 3 }, () => index(root, '--rebuild'));
  const unchanged = Array.from({ length: 7 }, () => index(root));
  const changed = files.slice(0, 7).map((path) => {
    appendFileSync(path, '\n');
    return index(root);
  });
  const commands = questions.slice(0, 7).map((question) => index(root, question));
  const { searchIndex } = await loadSource('workspace/index/search.ts', scratch);
  const workspace = { root, cwd: root, state: join(root, '.devstation') };
  const request = { workspace, isWithheld: () => false, signal: new AbortController().signal };
  const queries = [];
  for (const question of questions) queries.push((await searchIndex(request, question)).ms);

  const megabytes = (bytes) => Math.round(bytes / 1e6);
  const size = megabytes(files.reduce((sum, path) => sum + statSync(path).size, 0));
  const { files: count, bytes } = builds[0].data;
  console.log(`${count} files, ${size} MB; the index takes ${megabytes(bytes)} MB. Median ms of the whole command:`);
  const wall = (runs) => median(runs.map(({ wall }) => wall));
  console.table({
    build: wall(builds),
    'no change': wall(unchanged),
    'one change': wall(changed),
    'update and query': wall(commands),
  });
  console.log(
    `The query alone: first ${Math.round(queries[0])} ms, median ${median(queries)}, slowest ${Math.round(Math.max(...queries))}`,
  );
}

try {
  console.log(`Node ${process.version}, ${cpus().length} cores, ${cpus()[0]?.model}`);
  const sections = readSections().map((section) => ({
    ...section,
    root: join(fetchPackage(section.spec, scratch), section.folder),
  }));
  const given = process.argv.slice(2);
  if (given.length === 0) await accuracy(sections);
  const questions = sections.flatMap(({ questions }) => questions.map(({ question }) => question));
  await speed(given.length > 0 ? given : sections.map(({ root }) => root), questions);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
