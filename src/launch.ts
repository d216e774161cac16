#!/usr/bin/env node
// The executable. Node takes about 0.4 ms to find and compile each file, so the build puts the small modules in one
// pack, and what V8 compiled from it is kept for the next start.
import { accessSync, constants, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { attempt } from './host/attempt.ts';
import { personalFolder } from './host/paths.ts';
import { isIdleTick } from './schedule/quiet.ts';

type Module = { exports: unknown };
type Factory = (
  module: Module,
  exports: unknown,
  load: (name: string) => unknown,
  file: string,
  folder: string,
) => void;

/** A digest of the pack, set by the build. V8 itself checks only the source's length. */
declare const PACK_ID: string;
/** Set by the build, which makes the library's loader from this file too. */
declare const ENTRY: 'main' | 'library';

const SETTLED_MS = 2000;
const HOT_PATHS = ['session', 'run', 'status', 'watch', 'sessions'];

function cachePath(): string {
  const isWritable = attempt(() => accessSync(__dirname, constants.W_OK) ?? true);
  // The cache holds only the functions that ran, so each hot path has its own.
  const use = HOT_PATHS.find((name) => name === (process.argv[2] ?? 'session')) ?? 'other';
  return join(isWritable ? __dirname : personalFolder(), 'cache', `${PACK_ID}-${process.version}-${ENTRY}-${use}`);
}

// The system's scheduler calls every minute, and nearly always for nothing.
if (ENTRY === 'main' && isIdleTick(process.argv.slice(2))) process.exit(0);

const cache = cachePath();
const cachedData = attempt(() => readFileSync(cache));
const pack = join(__dirname, 'pack.js');
const script = new Script(readFileSync(pack, 'latin1'), { filename: pack, cachedData });
const packed = script.runInThisContext() as Record<string, Factory>;

function saveCache(): void {
  attempt(() => {
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    renameSync(`${cache}.${process.pid}`, cache);
  });
}

if (!cachedData || script.cachedDataRejected) {
  process.on('exit', (code) => code === 0 && saveCache());
  // A session often ends with its terminal, and then never exits.
  setTimeout(saveCache, SETTLED_MS).unref();
}

const modules = new Map<string, Module>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  let module = modules.get(name);
  if (!module) {
    module = { exports: {} };
    modules.set(name, module);
    (packed[name] ?? (require(name) as Factory))(module, module.exports, load, __filename, __dirname);
  }
  return module.exports;
}

export default load(`./${ENTRY}.cjs`);
