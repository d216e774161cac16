import xterm from '@xterm/headless';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { createLiveRegion } from '../../src/terminal/live-region.ts';

beforeEach(() => {
  vi.stubEnv('TERM', 'xterm-256color');
  vi.stubEnv('TERM_PROGRAM', 'vscode');
});

function emulated(columns, rows, options) {
  const emulator = new xterm.Terminal({ cols: columns, rows, convertEol: true, allowProposedApi: true, ...options });
  const writes = [];
  const screen = { columns, rows, write: (text) => writes.push(text) && emulator.write(text) };
  const buffer = emulator.buffer.active;
  async function read() {
    await new Promise((resolve) => emulator.write('', resolve));
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    const text = lines.map((line) => (line.isWrapped ? '' : '\n') + line.translateToString(true).trimEnd()).join('');
    return { text: text.slice(1).trimEnd(), cursor: { row: buffer.baseY + buffer.cursorY, column: buffer.cursorX } };
  }
  async function resize(columns, rows) {
    await read();
    emulator.resize(columns, rows);
    Object.assign(screen, { columns, rows });
  }
  return { region: createLiveRegion(screen), writes, read, resize };
}

test('after any frames, the terminal holds each printed line once, then the live lines, with the cursor at the caret', async () => {
  const line = fc.constantFrom('', 'a', 'bb', '漢字', '0123456789');
  const frame = fc.record({ prints: fc.nat(2), live: fc.array(line, { maxLength: 9 }), hasCaret: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(frame, { minLength: 1, maxLength: 12 }), async (frames) => {
      const { region, writes, read } = emulated(10, 6);
      const printed = [];
      for (const { prints, live, hasCaret } of frames) {
        const lines = Array.from({ length: prints }, (_, index) => `line ${printed.length + index}`);
        printed.push(...lines);
        const cursor = hasCaret && live.length > 0 ? { row: live.length - 1, column: 2 } : undefined;
        region.update({ print: lines.map((text) => `${text}\n`).join(''), live, cursor });
      }
      const { live, hasCaret } = frames.at(-1);
      const all = [...printed, ...live.slice(-5)];
      expect(await read()).toEqual({
        text: all.join('\n').trimEnd(),
        cursor: hasCaret && live.length > 0 ? { row: all.length - 1, column: 2 } : { row: all.length, column: 0 },
      });
      expect(writes.length).toBeLessThanOrEqual(frames.length);
    }),
    { seed: 3, numRuns: 200 },
  );
});

test('a frame is one synchronized write of only what changed, and an equal frame is none', () => {
  const { region, writes } = emulated(40, 10);
  for (const typed of ['a', 'ab', 'ab']) region.update({ live: ['rule', typed] });
  expect(writes).toHaveLength(2);
  expect(writes[1]).toMatch(/^\x1b\[\?2026h.*ab.*\x1b\[\?2026l$/s);
  expect(writes[1]).not.toContain('rule');
});

test.each([
  ['vscode', false],
  ['tmux', true],
])('resizing to 10 columns and back in %s loses and doubles nothing', async (program, reflowCursorLine) => {
  vi.stubEnv('TERM_PROGRAM', program);
  const { region, read, resize } = emulated(60, 24, { reflowCursorLine });
  const print = Array.from({ length: 40 }, (_, index) => `finished-line-${index}\n`).join('');
  const frame = { live: ['='.repeat(60), '>typed-text-that-is-long', 'menu'], cursor: { row: 1, column: 24 } };
  region.update({ print, ...frame });
  await resize(10, 24);
  region.update(frame);
  expect((await read()).text).toBe(`${print}=========…\n>typed-te…\nmenu`);
  await resize(60, 20);
  region.update(frame);
  expect((await read()).text).toBe(print + frame.live.join('\n'));
  region.clear();
  expect((await read()).text).toBe(print.trimEnd());
});
