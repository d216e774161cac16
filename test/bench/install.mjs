// Installs each agent into a folder of its own, as its users would get it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, PEERS, peers } from './peers.mjs';

function emptyFolder(name) {
  const folder = join(PEERS, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

function install(folder, spec, manifest = {}) {
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  const flags = ['--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts=false'];
  execFileSync('npm', ['install', ...flags, spec], { cwd: folder, stdio: ['ignore', 2, 2] });
}

export function installPeer(name) {
  const { pkg } = peers[name];
  // Without @latest, npm picks the newest release that supports the running Node.
  // Claude Code and opencode put their executables in place with an install script.
  install(emptyFolder(name), `${pkg}@latest`, { allowScripts: { [pkg]: true } });
}

/** Installs this checkout's build from its tarball. */
export function installDevstation() {
  const folder = emptyFolder('devstation');
  const pack = ['pack', '--json', '--ignore-scripts', '--pack-destination', folder];
  const [{ filename }] = JSON.parse(execFileSync('npm', pack, { cwd: CHECKOUT }));
  install(folder, join(folder, filename));
}

export function versionOf(name) {
  const { pkg } = peers[name];
  if (!pkg && process.env.DEVSTATION_BIN) return `at ${process.env.DEVSTATION_BIN}`;
  const folder = pkg ? join(PEERS, name, 'node_modules', pkg) : CHECKOUT;
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version;
}

export function installedMb(name) {
  const usage = execFileSync('du', ['-sk', join(PEERS, name, 'node_modules')], { encoding: 'utf8' });
  return Number.parseInt(usage, 10) / 1024;
}
