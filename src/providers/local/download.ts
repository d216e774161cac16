// Fetches a model's files, going on from wherever an earlier attempt stopped.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statfsSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, UserError } from '../../host/errors.ts';
import { describeNetworkError } from '../../host/http.ts';
import { tryLock } from '../../host/lock.ts';
import { formatDuration } from '../../terminal/format.ts';
import { formatBytes } from './bytes.ts';
import { type HubFile, hubFetch } from './hub.ts';
import { modelsPath } from './store.ts';

/** `onProgress` gets one line of text, a few times a second. */
export type Watching = { onProgress(text: string): void; signal: AbortSignal };

const MOST_FRUITLESS_ATTEMPTS = 3;
const RETRY_MS = 500;
const SILENCE_MS = 60_000;
const PROGRESS_MS = 250;
const GOES_ON = 'Run the same command again, and the download goes on from where it stopped.';

// Named by content, so that a file which changed on the hub is never joined to the start of the old one.
const partialOf = ({ path, sha256 }: HubFile): string => `${path}.${sha256.slice(0, 12)}.part`;
const fetchedBytes = (file: HubFile): number =>
  existsSync(file.path) ? file.bytes : (statSync(partialOf(file), { throwIfNoEntry: false })?.size ?? 0);

export const totalBytes = (files: HubFile[]): number => files.reduce((sum, { bytes }) => sum + bytes, 0);
export const missingBytes = (files: HubFile[]): number =>
  files.reduce((sum, file) => sum + Math.max(0, file.bytes - fetchedBytes(file)), 0);

const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');

const diskFull = (files: HubFile[]): UserError =>
  new UserError(
    'disk-full',
    `The disk of ${modelsPath()} has no room for the ${formatBytes(missingBytes(files))} still to download. ` +
      'Free some space and run the same command again: what has arrived is kept.',
  );

export function requireDiskSpace(files: HubFile[]): void {
  mkdirSync(modelsPath(), { recursive: true, mode: 0o700 });
  const { bavail, bsize } = statfsSync(modelsPath());
  if (missingBytes(files) > bavail * bsize) throw diskFull(files);
}

export async function download(files: HubFile[], { onProgress, signal }: Watching): Promise<void> {
  const describe = progressOf(files);
  for (const file of files.filter(({ path }) => !existsSync(path))) {
    mkdirSync(dirname(file.path), { recursive: true, mode: 0o700 });
    const lock = tryLock(dirname(file.path));
    if ('holder' in lock) {
      throw new UserError('locked', `Process ${lock.holder} is downloading this model. Wait until it has finished.`);
    }
    onProgress(describe());
    const ticker = setInterval(() => onProgress(describe()), PROGRESS_MS);
    try {
      await fetchWhole(file, signal).finally(() => clearInterval(ticker));
      onProgress(`Checking ${basename(file.path)}`);
      await verify(file, signal);
      renameSync(partialOf(file), file.path);
    } catch (error) {
      signal.throwIfAborted();
      throw isDiskFull(error) ? diskFull(files) : error;
    } finally {
      lock.release();
    }
  }
}

function progressOf(files: HubFile[]): () => string {
  const [total, missingAtStart, startedAt] = [totalBytes(files), missingBytes(files), Date.now()];
  return () => {
    const missing = missingBytes(files);
    const [done, gained, elapsed] = [total - missing, missingAtStart - missing, Date.now() - startedAt];
    const left = gained > 0 && elapsed > 2000 ? `, ${formatDuration((missing * elapsed) / gained)} left` : '';
    return `Downloading ${formatBytes(done)} of ${formatBytes(total)} (${Math.floor((100 * done) / total)}%)${left}`;
  };
}

async function fetchWhole(file: HubFile, signal: AbortSignal): Promise<void> {
  let furthest = fetchedBytes(file);
  for (let fruitless = 0; fetchedBytes(file) < file.bytes; ) {
    await sleep(RETRY_MS * fruitless, undefined, { signal });
    const cause = await fetchRest(file, signal);
    fruitless = fetchedBytes(file) > furthest ? 0 : fruitless + 1;
    furthest = Math.max(furthest, fetchedBytes(file));
    if (fruitless === MOST_FRUITLESS_ATTEMPTS) {
      throw new UserError('download', `The download of ${basename(file.path)} broke off: ${cause}. ${GOES_ON}`);
    }
  }
}

/** One connection. Resolves with why it ended, unless trying again is useless. */
async function fetchRest(file: HubFile, signal: AbortSignal): Promise<string> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS);
  const output = await open(partialOf(file), 'a');
  try {
    let size = fetchedBytes(file);
    const { status, ok, body } = await hubFetch(file.url, AbortSignal.any([signal, silence.signal]), `bytes=${size}-`);
    if (status === 401 || status === 403) {
      throw new UserError('download', `${file.url} is restricted. Accept its licence on the hub and export HF_TOKEN.`);
    }
    if (!ok) return `the server answered HTTP ${status}`;
    // A server that ignores the range starts from the first byte.
    let repeated = status === 206 ? 0 : size;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      const fresh = chunk.subarray(repeated, repeated + file.bytes - size);
      repeated = Math.max(0, repeated - chunk.length);
      await output.appendFile(fresh);
      size += fresh.length;
      if (size === file.bytes) break;
      timer.refresh();
    }
    return 'the server sent too little';
  } catch (error) {
    if (signal.aborted || isDiskFull(error) || error instanceof UserError) throw error;
    return silence.signal.aborted ? 'the server fell silent' : describeNetworkError(error, file.url);
  } finally {
    clearTimeout(timer);
    silence.abort();
    await output.close();
  }
}

async function verify(file: HubFile, signal: AbortSignal): Promise<void> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(partialOf(file), { signal, highWaterMark: 2 ** 22 })) hash.update(chunk);
  if (hash.digest('hex') === file.sha256) return;
  rmSync(partialOf(file));
  throw new UserError(
    'download',
    `${basename(file.path)} arrived damaged (its checksum is wrong) and was deleted. Run the same command again.`,
  );
}
