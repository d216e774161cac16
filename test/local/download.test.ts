import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { download, requireDiskSpace } from '../../src/providers/local/download.ts';
import { hubFiles } from '../../src/providers/local/hub.ts';
import { downloadSize } from '../../src/providers/local/prepare.ts';
import { sourceOf } from '../../src/providers/local/source.ts';
import { downloadedModels } from '../../src/providers/local/store.ts';
import { scratchFolder } from '../support/project.mjs';
import { startHub } from './hub.mjs';
import { WEIGHTS } from './support.mjs';

const NAME = 'acme/coder';
const never = new AbortController().signal;

async function setUp(files = { 'acme/coder/c-Q4_K_M.gguf': WEIGHTS }) {
  const [hub, home] = [await startHub(files), scratchFolder()];
  vi.stubEnv('DEVSTATION_HOME', home).stubEnv('HF_ENDPOINT', `${hub.url}/`).stubEnv('HF_TOKEN', 'hf_test');
  vi.stubEnv('NO_PROXY', '*').stubEnv('no_proxy', '*');
  onTestFinished(() => void [hub.close(), vi.unstubAllEnvs()]);
  const folder = join(home, 'models', NAME);
  const progress = [];
  const onProgress = (line) => progress.push(line);
  const fetch = async (signal = never) => download(await hubFiles(sourceOf(NAME), never), { onProgress, signal });
  const isWhole = () => readFileSync(join(folder, 'c-Q4_K_M.gguf')).equals(WEIGHTS);
  return { hub, home, folder, progress, fetch, isWhole };
}

test('says the size first, goes on after cut connections, and keeps the token from the storage server', async () => {
  const { hub, fetch, progress, isWhole } = await setUp();
  expect(await downloadSize(NAME, never)).toBe(WEIGHTS.length);
  expect(hub.downloads).toEqual([]);
  hub.faults = [{ cutAfter: 1000 }, { status: 503 }, { ignoreRange: true }];
  await fetch();
  expect(isWhole()).toBe(true);
  expect(progress).toContain('Downloading 0 MB of 1 MB (0%)');
  expect(new Set(hub.tokens)).toEqual(new Set(['Bearer hf_test']));
  expect(hub.downloads.map(({ token }) => token)).toEqual([undefined, undefined, undefined]);
  hub.close();
  expect(await downloadSize(NAME, never)).toBe(0);
  expect(downloadedModels()).toEqual(['acme/coder/c-Q4_K_M.gguf']);
});

test('an interrupted download is no model yet, admits no second writer, and resumes', async () => {
  const { hub, fetch, isWhole } = await setUp();
  hub.faults = [{ hangAfter: 5000 }];
  const interruption = new AbortController();
  const first = fetch(interruption.signal).catch((reason) => reason);
  await expect.poll(() => downloadSize(NAME, never)).toBe(WEIGHTS.length - 5000);
  await expect(fetch()).rejects.toThrow(/is downloading this model/);
  interruption.abort('Ctrl-C');
  expect([await first, downloadedModels()]).toEqual(['Ctrl-C', []]);
  await fetch();
  expect([hub.downloads.at(-1).range, isWhole()]).toEqual(['bytes=5000-', true]);
});

test('a wrong checksum deletes the file, and a server that keeps failing is given up on', async () => {
  const { hub, fetch, folder } = await setUp();
  hub.faults = [{ corrupt: true }];
  await expect(fetch()).rejects.toThrow(/arrived damaged/);
  expect(readdirSync(folder)).toEqual([]);
  hub.faults = Array(3).fill({ status: 500 });
  await expect(fetch()).rejects.toThrow(/broke off: the server answered HTTP 500/);
  hub.faults = [{ status: 403 }];
  await expect(fetch()).rejects.toThrow(/restricted.*HF_TOKEN/);
});

test.runIf(existsSync('/dev/full'))('a full disk gets one message, before the download or during it', async () => {
  const { hub, fetch, folder, isWhole } = await setUp();
  const [file] = await hubFiles(sourceOf(NAME), never);
  expect(() => requireDiskSpace([{ ...file, bytes: 2 ** 52 }])).toThrow(/has no room for/);
  hub.faults = [{ status: 403 }];
  await fetch().catch(() => {});
  const partial = join(folder, readdirSync(folder)[0]);
  rmSync(partial);
  symlinkSync('/dev/full', partial);
  await expect(fetch()).rejects.toMatchObject({ code: 'disk-full', message: expect.stringMatching(/Free some space/) });
  rmSync(partial);
  writeFileSync(partial, WEIGHTS.subarray(0, 9));
  await fetch();
  expect(isWhole()).toBe(true);
});

test('fetches every part of a split model, and nothing that would land outside its folder', async () => {
  const parts = ['Q4_K_M/c-Q4_K_M-00001-of-00002.gguf', 'Q4_K_M/c-Q4_K_M-00002-of-00002.gguf'];
  const paths = ['../Q4_K_M.gguf', 'mmproj-Q4_K_M.gguf', ...parts].map((path) => `${NAME}/${path}`);
  const { hub, fetch } = await setUp(Object.fromEntries(paths.map((path) => [path, WEIGHTS])));
  await fetch();
  expect(hub.downloads.map(({ path }) => path)).toEqual(paths.slice(2));
});

test('names what is wrong with a name, a size or the hub', async () => {
  const { hub } = await setUp({ 'acme/coder/c-Q8_0.gguf': WEIGHTS, 'acme/raw/model.safetensors': WEIGHTS });
  const refusal = (name) => downloadSize(name, never).catch(({ message }) => message);
  expect(await refusal('coder')).toMatch(/^There is no local model "coder"\. Choose one of qwen/);
  expect(await refusal('acme/gone')).toMatch(/has no public model acme\/gone/);
  expect(await refusal('acme/raw')).toMatch(/holds no GGUF file/);
  expect(await refusal('acme/coder:Q2_K')).toMatch(/has no Q2_K.*c-Q8_0\.gguf/);
  hub.claimedSize = 2 ** 50;
  expect(await refusal(NAME)).toMatch(/needs at least .* of memory/);
  hub.close();
  expect(await refusal(NAME)).toMatch(/^Cannot reach .*HF_ENDPOINT/);
});
