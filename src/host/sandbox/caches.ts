// Build tools must be able to write to their caches, yet what they write there would later run outside the sandbox.
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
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

function findCaches({ root }: Workspace): Cache[] {
  const home = realHome();
  const others = OTHERS.filter((variable) => process.env[variable] || process.platform === 'darwin');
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

/** Caches with a layer are written in place. The others move to private folders. */
export function cacheAccess(workspace: Workspace, scratch: Scratch, layered: Cache[]): CacheAccess {
  const folder = scratch.lasting('caches');
  const layers = layered.map(({ path }) => path);
  const moved = findCaches(workspace).filter(({ path }) => !layers.some((layer) => isInside(layer, path)));
  const programs = layers.map((path) => join(path, 'bin')).filter((path) => existsSync(path));
  const real = moved.map(({ path }) => path).filter((path) => existsSync(path) && !isInside(path, workspace.root));
  return {
    // A program installed into a layer would seem to be there, and be missing outside.
    rules: [...rulesOf('write', [folder, ...layers]), ...rulesOf('lock', [...programs, ...real])],
    env: Object.assign({}, ...moved.map((cache) => moveCache(cache, join(folder, cache.variable), workspace))),
  };
}

function moveCache({ variable, path }: Cache, to: string, { root }: Workspace): Record<string, string> {
  const { MAVEN_OPTS = '', GOPROXY = 'https://proxy.golang.org,direct' } = process.env;
  if (variable === 'MAVEN_OPTS') {
    return { MAVEN_OPTS: `${MAVEN_OPTS} -Dmaven.repo.local=${to} -Dmaven.repo.local.tail=${path}`.trim() };
  }
  if (variable === 'GOPATH') {
    return { GOPATH: to, GOPROXY: `${pathToFileURL(join(path, 'mod/cache/download'))},${GOPROXY}` };
  }
  if (variable === 'CARGO_HOME' && existsSync(path)) {
    // Cargo builds from a read-only home. Only a Rust project is worth a copy that it can add to.
    if (!existsSync(join(root, 'Cargo.toml'))) return {};
    // Once it exists it is the commands' own, and may hold links that we must not write through.
    if (!lstatSync(to, { throwIfNoEntry: false })) seedCargo(path, to);
  }
  return { [variable]: to };
}

function seedCargo(from: string, to: string): void {
  mkdirSync(to);
  for (const name of ['config.toml', 'bin'])
    if (existsSync(join(from, name))) symlinkSync(join(from, name), join(to, name));
  for (const name of ['registry/index', 'registry/cache', 'git/db']) {
    if (existsSync(join(from, name))) linkFiles(join(from, name), join(to, name));
  }
}

function linkFiles(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    (entry.isDirectory() ? linkFiles : symlinkSync)(join(from, entry.name), join(to, entry.name));
  }
}
