// Build tools must be able to write to their caches, yet what they write there would later run outside the sandbox.
import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, type Workspace } from '../paths.ts';
import { realPath } from '../real-path.ts';
import type { Scratch } from '../shell/scratch.ts';
import { type Rule, realHome, rulesOf } from './rules.ts';

export type Cache = { variable: string; path: string };
export type CacheAccess = { rules: Rule[]; env: Record<string, string> };

/** The variable that moves each cache, and its usual place from the home folder. */
const CACHES: Record<string, string> = {
  XDG_CACHE_HOME: '.cache',
  npm_config_cache: '.npm',
  PNPM_HOME: '.local/share/pnpm',
  YARN_GLOBAL_FOLDER: '.yarn/berry',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  CARGO_HOME: '.cargo',
  GOPATH: 'go',
  GRADLE_USER_HOME: '.gradle',
  NUGET_PACKAGES: '.nuget/packages',
  MAVEN_OPTS: '.m2/repository',
};

/** On Linux these lie inside the ones above, unless the user has moved them. */
const OTHERS = [
  'GOCACHE',
  'GOMODCACHE',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'YARN_CACHE_FOLDER',
  'CCACHE_DIR',
  'DENO_DIR',
];

/** What a moved cache takes over from the real one, as links. */
const SEEDS: Record<string, { manifest: string; downloads: string[]; under: string }> = {
  CARGO_HOME: {
    manifest: 'Cargo.toml',
    downloads: ['config.toml', 'registry/index', 'registry/cache', 'git/db'],
    under: '',
  },
  GOPATH: { manifest: 'go.mod', downloads: ['mod/cache/download'], under: 'pkg' },
  GOMODCACHE: { manifest: 'go.mod', downloads: ['cache/download'], under: '' },
};
const REWRITTEN = /^(list|.*\.lock)$/;

function findCaches({ root }: Workspace): Cache[] {
  const home = realHome();
  const others = OTHERS.filter(
    (variable) => process.env[variable] || (process.platform === 'darwin' && variable !== 'GOMODCACHE'),
  );
  const caches = [...Object.keys(CACHES), ...others].map((variable) => {
    const chosen = process.env[variable];
    const path = chosen?.startsWith('/') ? chosen : join(home, CACHES[variable] ?? 'Library/Caches');
    // The rest of GOPATH is people's own projects and programs.
    return { variable, path: realPath('/', variable === 'GOPATH' ? join(path, 'pkg') : path) };
  });
  // A cache that a project keeps in its own tree is the project's to write.
  return caches.filter(({ path }) => isInside(root, home) || !isInside(root, path));
}

/** Those that can take a private layer on top. Over the workspace, one would swallow a command's real work. */
export function cachesToLayer(workspace: Workspace): Cache[] {
  const home = realHome();
  return findCaches(workspace)
    .filter(({ path }) => existsSync(path) && !isInside(path, workspace.root) && !isInside(path, home))
    .filter(({ path }, index, all) => !all.slice(0, index).some((outer) => isInside(outer.path, path)));
}

/** With a saved home folder, the caches that the user has moved go back into it, where the others are. */
export function cachesInHome(home: string): CacheAccess {
  const moved = [...Object.keys(CACHES), ...OTHERS].filter((name) => process.env[name] && name !== 'MAVEN_OPTS');
  const env = Object.fromEntries(moved.map((name) => [name, join(home, CACHES[name] ?? `.cache/${name}`)]));
  return { rules: [], env };
}

/** Caches with a layer are written in place. The others move to private folders. */
export function cacheAccess(workspace: Workspace, scratch: Scratch, layered: Cache[]): CacheAccess {
  const folder = scratch.lasting('caches');
  const layers = layered.map(({ path }) => path);
  const moved = findCaches(workspace).filter(({ path }) => !layers.some((layer) => isInside(layer, path)));
  const programs = layers.map((path) => join(path, 'bin')).filter((path) => existsSync(path));
  const real = moved.map(({ path }) => path).filter((path) => existsSync(path) && !isInside(path, workspace.root));
  const env = Object.assign({}, ...moved.map((cache) => moveCache(cache, join(folder, cache.variable), workspace)));
  const pnpmHome = env.PNPM_HOME ?? layered.find(({ variable }) => variable === 'PNPM_HOME')?.path;
  return {
    // A program installed into a layer would seem to be there, and be missing outside.
    rules: [...rulesOf('write', [folder, ...layers]), ...rulesOf('lock', [...programs, ...real])],
    env: { ...env, ...pnpmStore(workspace, pnpmHome) },
  };
}

function moveCache({ variable, path }: Cache, to: string, { root }: Workspace): Record<string, string> {
  if (variable === 'MAVEN_OPTS') {
    const options = `-Dmaven.repo.local=${to} -Dmaven.repo.local.tail=${path}`;
    return { MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} ${options}`.trim() };
  }
  const seed = SEEDS[variable];
  if (seed && existsSync(path)) {
    // These tools can build from a read-only cache. Only their own projects are worth one that they can add to.
    if (!existsSync(join(root, seed.manifest))) return {};
    // Once it exists it is the commands' own, and may hold links that we must not write through.
    if (!lstatSync(to, { throwIfNoEntry: false })) {
      for (const name of seed.downloads) linkFiles(join(path, name), join(to, seed.under, name));
    }
  }
  return { [variable]: to };
}

function linkFiles(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) if (!REWRITTEN.test(name)) linkFiles(join(from, name), join(to, name));
  } else if (stats) {
    mkdirSync(dirname(to), { recursive: true });
    // Cargo's git library does not find objects through links.
    if (from.includes('/git/db/')) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else symlinkSync(from, to);
  }
}

/** pnpm would start a new store in the project when its own lies on another mount. */
function pnpmStore({ root }: Workspace, home: string | undefined): Record<string, string> {
  if (!home || !existsSync(join(root, 'pnpm-lock.yaml'))) return {};
  return { npm_config_store_dir: join(home, 'store'), pnpm_config_store_dir: join(home, 'store') };
}
