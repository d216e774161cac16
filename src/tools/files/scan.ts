import { basename, dirname, join } from 'node:path';
import { pathOf, ripgrep } from '../../host/ripgrep.ts';
import { CREDENTIAL_GLOBS } from '../../policy/credentials.ts';

export const WIDEST_LINE = 300;
export const MOST_PER_FILE = 200;
const MOST_HITS = 5_000;

/** `path` is absolute. `line` is ripgrep's `number:column:offset:text`, and empty in a listing of files. */
export type Hit = { path: string; line: Buffer };
export type Scope = {
  path: string;
  isFile: boolean;
  glob?: string;
  signal: AbortSignal;
  isWithheld(path: string): boolean;
};
export type Scan = { hits: Hit[]; isCut: boolean; complaint: string };

/** Lists the files in scope or, given ripgrep's arguments for a pattern, their matching lines. */
export async function scan({ path, isFile, glob, signal, isWithheld }: Scope, matching?: string[]): Promise<Scan> {
  const cwd = isFile ? dirname(path) : path;
  const fits = glob && !isFile ? await globTest(glob) : () => true;
  const lineFormat = [
    '--with-filename',
    '--column',
    '--byte-offset',
    '--crlf',
    '--engine=auto',
    ...(isFile ? ['--text'] : []),
  ];
  const limits = [`--max-columns=${WIDEST_LINE}`, `--max-count=${MOST_PER_FILE}`];
  const args = [
    ...(matching ? [...lineFormat, ...limits, ...matching] : ['--files']),
    ...CREDENTIAL_GLOBS.map((name) => `--iglob=!${name}`),
    ...narrowTo(glob),
    `./${isFile ? basename(path) : ''}`,
  ];

  const hits: Hit[] = [];
  const onRecord = (record: Buffer): boolean => {
    const end = matching ? record.indexOf(0) : record.length;
    const route = pathOf(record.subarray(0, end));
    if (end < 0 || !fits(route)) return true;
    const hit = { path: join(cwd, route), line: record.subarray(end + 1) };
    return isWithheld(hit.path) || hits.push(hit) < MOST_HITS;
  };
  const complaint = await ripgrep(args, { cwd, separator: matching ? '\n' : '\0', signal, onRecord });
  hits.sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
  return { hits, isCut: hits.length >= MOST_HITS || signal.aborted, complaint };
}

/** ripgrep's own globs override ignore files, so ours are tested here. They may start at any depth. */
export async function globTest(glob: string): Promise<(route: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  const wanted = glob.replace(/^!?(\.?\/)?/, '').replace(/\/$/, '') || '*';
  const matches = picomatch(`**/${wanted}`, { dot: true });
  const holds = /[*?]/.test(basename(wanted)) ? () => false : picomatch(`**/${wanted}/**`, { dot: true });
  return (route) => (matches(route) || holds(route)) !== glob.startsWith('!');
}

/** A file type does respect ignore files, and spares ripgrep from reading what the glob would drop. */
function narrowTo(glob = ''): string[] {
  const name = /^(?:[^!{(]*\/)?(\*[\w.]+|\*\.\{\w+(,\w+)+\})$/.exec(glob)?.[1];
  return name ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
}
