// ripgrep does not rank, and a whole question matches nothing. So it is given what a careful user would do: one
// search for each word that matters, cut to its stem and ignoring case, with the files then put in order.
import { spawnSync } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';
import { stemmer } from 'stemmer';

function linesOf(root, args) {
  const { stdout } = spawnSync(rgPath, ['--no-config', '--path-separator=/', ...args, '.'], {
    cwd: root,
    encoding: 'utf8',
  });
  return stdout.split('\n').filter(Boolean);
}

/** Two orders of the files: by how many of the words they hold, and with rare and repeated words counting for more. */
export function askRipgrep(root, words) {
  const all = linesOf(root, ['--files']).length;
  const files = new Map();
  for (const word of new Set(words.map((word) => word.toLowerCase()))) {
    const stem = stemmer(word);
    const lines = linesOf(root, ['--count-matches', '-iF', '-e', word.startsWith(stem) ? stem : stem.slice(0, -1)]);
    for (const line of lines) {
      const [, path, count] = /^\.\/(.*):(\d+)$/.exec(line);
      const file = files.get(path) ?? { path, words: 0, matches: 0, weight: 0 };
      file.words++;
      file.matches += Number(count);
      file.weight += (1 + Math.log(Number(count))) * Math.log(all / lines.length);
      files.set(path, file);
    }
  }
  const order = (compare) =>
    [...files.values()].sort((a, b) => compare(a, b) || a.path.localeCompare(b.path)).map(({ path }) => path);
  return {
    'ripgrep, most words': order((a, b) => b.words - a.words || b.matches - a.matches),
    'ripgrep, tf-idf': order((a, b) => b.weight - a.weight),
  };
}
