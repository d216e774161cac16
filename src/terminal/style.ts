import picocolors from 'picocolors';

type Output = { isTTY?: boolean };

/** Whether lines can be redrawn. Anything else gets plain lines, each written once. */
export const canRedraw = (stream: Output): boolean => stream.isTTY === true && process.env.TERM !== 'dumb';

/** picocolors' own test would also colour a pipe on Windows or in CI, and takes FORCE_COLOR=0 for a yes. */
export function wantsColor(stream: Output): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : canRedraw(stream);
}

export const style = picocolors.createColors(wantsColor(process.stdout));

/** The only escape sequences that rendered text holds. */
export const STYLE_CODES = /(\x1b\[[\d;]*m)/g;

export const unstyled = (text: string): string => (text.includes('\x1b') ? text.replace(STYLE_CODES, '') : text);
