// A prompt library draws by moving the cursor over its last frame, and loses its place when the terminal rewraps that.
// So it draws on this sheet, which has no right edge, and the live region shows the sheet.

type Sheet = { rows: string[]; write(output: string): void };

/** A cursor command, a line break, or text with its colours. A bell is skipped, or each redraw would ring it. */
const STEP = /\x1b\[\??(\d*)([A-Za-ln-z])|\n|(?:[^\x07\x1b\n]|\x1b\[[\d;]*m)+/g;

/** The libraries only ever replace whole rows, so columns need no tracking. */
export function createSheet(): Sheet {
  const rows = [''];
  let at = 0;
  return {
    rows,
    write(output) {
      for (const [step, count, command] of output.matchAll(STEP)) {
        if (step === '\n') at++;
        else if (!command) rows[at] += step;
        else if (command === 'A' || command === 'F') at = Math.max(0, at - Number(count || 1));
        else if (command === 'B') at += Number(count || 1);
        else if (command === 'K') rows[at] = '';
        else if (command === 'J') rows.length = at;
        while (rows.length <= at) rows.push('');
      }
    },
  };
}
