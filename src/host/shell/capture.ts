import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { clip } from '../clip.ts';
import { maskOutput, unfinishedSecretLength } from '../secrets.ts';
import { LOG_MEGABYTES, type Log, type Logs } from './logs.ts';

/** A command's output: its head and tail in memory, and a log once it is longer than the limit. */
export type Capture = {
  add(bytes: Buffer): void;
  text(): string;
  /** From now on the output goes only to the log. */
  continueInLog(): { number: number; path: string };
  /** `closing` is added to the output. Returns a note about the log, if there is one. */
  end(closing?: string): string[];
};

const LOG_BYTES = LOG_MEGABYTES * 2 ** 20;

/** Turns output into masked text, holding back what could be the start of a secret. */
export function createMasker(): { add(bytes: Buffer): string; end(): string } {
  const decoder = new StringDecoder('utf8');
  let held = '';
  return {
    add(bytes) {
      const text = maskOutput(held + decoder.write(bytes));
      const safe = text.length - unfinishedSecretLength(text);
      held = text.slice(safe);
      return text.slice(0, safe);
    },
    end() {
      const rest = held + decoder.end();
      held = '';
      return rest;
    },
  };
}

export function createCapture(logs: Logs, limit: number, onOutput?: (text: string) => void): Capture {
  const masker = createMasker();
  let head = '';
  let tail = '';
  let length = 0;
  let log: Log | undefined;
  let unlogged = 0;
  let inBackground = false;

  function openLog(): Log {
    if (!log) {
      log = logs.open();
      log.append(head);
    }
    return log;
  }

  function save(text: string): void {
    const log = openLog();
    if (inBackground && log.bytes >= LOG_BYTES) log.rotate();
    if (log.bytes < LOG_BYTES) log.append(text);
    else unlogged += text.length;
  }

  function take(text: string): void {
    if (!text) return;
    if (inBackground || length + text.length > limit) save(text);
    if (inBackground) return;
    onOutput?.(text);
    length += text.length;
    const room = limit - head.length;
    if (room > 0) head += text.slice(0, room);
    const rest = text.slice(room);
    tail = (rest.length < limit ? tail + rest : rest).slice(-limit);
  }

  return {
    add: (bytes) => take(masker.add(bytes)),
    text: () => clip(asSeen(head + tail), limit, length - head.length - tail.length),
    continueInLog() {
      const { number, path, intact } = openLog();
      inBackground = true;
      return { number, path: intact ? path : 'none, it could not be written' };
    },
    end(closing = '') {
      take(masker.end() + closing);
      if (!log) return [];
      if (!log.intact) return ['The rest of the output could not be saved.'];
      if (unlogged === 0) return [`The whole output is in ${log.path}`];
      return [`The first ${LOG_MEGABYTES} MB of the output are in ${log.path}`];
    },
  };
}

/** What a terminal would have shown: no colour codes, and only the last state of a progress bar. */
function asSeen(output: string): string {
  if (!/[\x1b\r]/.test(output)) return output;
  const lines = stripVTControlCharacters(output).split('\n');
  // Colour codes inside a key hid it from the first masking.
  return maskOutput(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
}
