// Attention as escape sequences. Progress and notifications go only to terminals known to read them: others take
// `OSC 9;4` for a notification, or print it.
import type { Beacon, Glance } from './attention.ts';

export type Dialect = { title: boolean; progress: boolean; notification: 'osc9' | 'osc777' | 'bell' };

const BELL = '\x07';
const SAVE_TITLE = '\x1b[22;2t';
const RESTORE_TITLE = '\x1b[23;2t';
const NO_PROGRESS = '0;0';
/** Ghostty drops a progress bar that is not repeated. */
const REPEAT_MS = 5000;
const MARKS = { idle: '', running: '● ', 'needs-input': '▲ ' };

const osc = (body: string): string => `\x1b]${body}${BELL}`;

function isAtLeast(version: string, wanted: number[]): boolean {
  const parts = version.split('.').map((part) => Number.parseInt(part, 10));
  const at = wanted.findIndex((number, index) => parts[index] !== number);
  return at < 0 || (parts[at] ?? 0) > (wanted[at] ?? 0);
}

export function notificationOf(terminalName: string): Dialect['notification'] {
  if (/iterm|ghostty|kitty/i.test(terminalName)) return 'osc9';
  return /wezterm|\bfoot\b/i.test(terminalName) ? 'osc777' : 'bell';
}

export function dialectOf(env: NodeJS.ProcessEnv): Dialect {
  const { TERM = '', TERM_PROGRAM: program = '', TERM_PROGRAM_VERSION: version = '' } = env;
  const title = !/^(dumb|linux|vt\d|cons\d|eterm|ansi)/.test(TERM);
  // Inside a multiplexer the variables describe whichever terminal started it.
  if (!title || env.TMUX || env.STY || env.ZELLIJ || /^(tmux|screen)/.test(TERM)) {
    return { title, progress: false, notification: 'bell' };
  }
  const progress =
    (program === 'ghostty' && isAtLeast(version, [1, 2])) ||
    (program === 'iTerm.app' && isAtLeast(version, [3, 6, 6])) ||
    (!program && notificationOf(TERM) === 'bell' && Boolean(env.WT_SESSION || env.ConEmuPID));
  return { title, progress, notification: notificationOf(program || TERM) };
}

/** `title` starts with a letter, so that `OSC 9` never reads it as one of its numbered commands. */
export function notificationSequence(kind: Dialect['notification'], title: string, body: string): string {
  if (kind === 'osc9') return osc(`9;${title} · ${body}`);
  return kind === 'osc777' ? osc(`777;notify;${title.replaceAll(';', ',')};${body.replaceAll(';', ',')}`) : BELL;
}

function titleOf({ phase, title, progress }: Glance): string {
  const count = progress && phase !== 'idle' ? `${progress.done}/${progress.total} ` : '';
  return `${MARKS[phase]}${count}${title} · devstation`;
}

function progressOf({ phase, progress }: Glance): string {
  if (phase === 'idle') return NO_PROGRESS;
  const percent = progress ? Math.round((100 * progress.done) / progress.total) : 0;
  if (phase === 'needs-input') return `4;${percent || 100}`;
  return percent > 0 && percent < 100 ? `1;${percent}` : '3;0';
}

export function terminalBeacon(write: (text: string) => void, dialect: Dialect): Beacon {
  let title = '';
  let progress = NO_PROGRESS;
  let repeating: NodeJS.Timeout | undefined;

  function setProgress(next: string): void {
    if (!dialect.progress || next === progress) return;
    progress = next;
    const send = (): void => write(osc(`9;4;${next}`));
    send();
    clearInterval(repeating);
    if (next !== NO_PROGRESS) repeating = setInterval(send, REPEAT_MS).unref();
  }

  return {
    show(glance) {
      setProgress(progressOf(glance));
      if (!dialect.title || titleOf(glance) === title) return;
      write((title ? '' : SAVE_TITLE) + osc(`2;${titleOf(glance)}`));
      title = titleOf(glance);
    },
    notify: (heading, body) => write(notificationSequence(dialect.notification, heading, body)),
    close() {
      setProgress(NO_PROGRESS);
      // A terminal that keeps no saved titles is left with its default one.
      if (title) write(osc('2;') + RESTORE_TITLE);
    },
  };
}
