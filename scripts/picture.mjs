// Draws docs/session.svg from the cells of a real session. Only the model is scripted: the tools do run.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { startModelServer } from '../test/support/model-server.mjs';

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const COLUMNS = 92;
const ROWS = 60;
const CELL = { width: 8.4, height: 19 };
const MARGIN = 24;
const BACKGROUND = '#16181d';
const FOREGROUND = '#d9dce3';
const PALETTE = ['#16181d', '#f0797f', '#8fcf8a', '#e6c47c', '#7fb0f0', '#cd9bf0', '#6fcad4', '#d9dce3'];

const REQUEST = 'Two teas cost the same as one. Fix it and check.';
const SCRIPT = [
  {
    calls: [
      { tool: 'search', args: { pattern: 'price' } },
      { tool: 'read', args: { path: 'src/total.js' } },
    ],
  },
  {
    text: '`total()` adds each price once and never looks at the **quantity**.',
    tool: 'edit',
    args: { path: 'src/total.js', old_string: 'sum += item.price;', new_string: 'sum += item.price * item.quantity;' },
  },
  { shell: 'npm test' },
  {
    text: "Fixed, and all three tests pass. Each item now counts as often as it was ordered:\n\n```js\ntotal([{ name: 'tea', price: 350, quantity: 2 }]); // 700, was 350\n```",
  },
];

async function record(home, server) {
  const cwd = join(home, 'basket');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    NODE_OPTIONS: '--test-reporter=dot',
    npm_config_update_notifier: 'false',
    TERM: 'xterm-256color',
    DEVSTATION_PROVIDER: 'openai-compatible',
    DEVSTATION_BASE_URL: `${server.url}/v1`,
    DEVSTATION_MODEL: 'scripted-model',
    DEVSTATION_API_KEY: 'not-a-real-key',
  };
  cpSync(inRepository('fixtures/projects/total'), cwd, { recursive: true });
  execFileSync('git', ['init', '-q'], { cwd, env });
  const emulator = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  const buffer = emulator.buffer.active;
  const child = spawn(process.execPath, [inRepository('dist/devstation.cjs')], { cols: COLUMNS, rows: ROWS, cwd, env });
  const exited = new Promise((resolve) => child.onExit(resolve));
  child.onData((data) => emulator.write(data));
  const rows = () => Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  async function waitFor(pattern) {
    for (const deadline = Date.now() + 30_000; ; await sleep(50)) {
      const screen = rows()
        .map((row) => row.translateToString(true))
        .join('\n');
      if (pattern.test(screen)) return screen;
      if (Date.now() > deadline) throw new Error(`The session never showed ${pattern}:\n${screen}`);
    }
  }
  try {
    await waitFor(/›/);
    child.write(`${REQUEST}\r`);
    const screen = await waitFor(/ passed · [\s\S]*›/);
    if (screen.includes('✘')) throw new Error(`A step of the session failed:\n${screen}`);
    const height = screen.trimEnd().split('\n').length;
    return { rows: rows().slice(0, height).map(runsOf), cursor: { row: buffer.cursorY, column: buffer.cursorX } };
  } finally {
    child.kill();
    await exited;
  }
}

function attributesOf(cell) {
  return [
    cell.isFgPalette() && ` fill="${PALETTE[cell.getFgColor() % 8]}"`,
    cell.isDim() && ' fill-opacity=".55"',
    cell.isBold() && ' font-weight="bold"',
    cell.isItalic() && ' font-style="italic"',
    cell.isUnderline() && ' text-decoration="underline"',
  ]
    .filter(Boolean)
    .join('');
}

/** Neighbouring cells that look alike. Spaces and marks end a run, so that no font can shift a column. */
function runsOf(row) {
  const runs = [];
  for (let column = 0; column < COLUMNS; column++) {
    const cell = row.getCell(column);
    const [text, attributes, last] = [cell.getChars().trim(), attributesOf(cell), runs.at(-1)];
    const isAlike = last?.attributes === attributes && (text === '─') === last.text.startsWith('─');
    if (text && isAlike && last.column + last.text.length === column) last.text += text;
    else if (text) runs.push({ column, text, attributes });
  }
  return runs;
}

function svgOf({ rows, cursor }) {
  const round = (number) => Number(number.toFixed(1));
  const x = (column) => round(MARGIN + column * CELL.width);
  const y = (row) => MARGIN + row * CELL.height;
  const shapes = rows.map((runs, row) =>
    runs.map(({ column, text, attributes }) => {
      const length = round(text.length * CELL.width);
      if (text.startsWith('─'))
        return `<rect x="${x(column)}" y="${y(row) + 9}" width="${length}" height="1"${attributes}/>`;
      const escaped = text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
      return `<text x="${x(column)}" y="${y(row) + 14}" textLength="${length}"${attributes}>${escaped}</text>`;
    }),
  );
  const [width, height] = [x(COLUMNS) + MARGIN, y(rows.length) + MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>A devstation session that finds a bug, fixes it and runs the tests</title>
<rect width="${width}" height="${height}" rx="10" fill="${BACKGROUND}"/>
<g fill="${FOREGROUND}" font-size="14" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace">
${shapes
  .filter((row) => row.length > 0)
  .map((row) => row.join(''))
  .join('\n')}
<rect x="${x(cursor.column)}" y="${y(cursor.row) + 1}" width="2" height="${CELL.height - 2}"/>
</g>
</svg>
`;
}

const home = realpathSync(mkdtempSync(join(tmpdir(), 'devstation-picture-')));
const server = await startModelServer(SCRIPT);
try {
  writeFileSync(inRepository('docs/session.svg'), svgOf(await record(home, server)));
  console.log('Wrote docs/session.svg');
} finally {
  await server.close();
  rmSync(home, { recursive: true, force: true });
}
