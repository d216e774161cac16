// The session as plain lines, for a pipe, TERM=dumb or a screen reader.
import type { CommandContext } from '../command/command.ts';
import { inertLine } from '../terminal/inert.ts';
import { readLine } from '../terminal/line-input.ts';
import { createView } from '../terminal/view.ts';
import { createDriver, type Start } from './driver.ts';
import { describeStanding } from './rule.ts';
import { runUntilLeft } from './signals.ts';
import { createStage } from './stage.ts';

export async function runPlainSession(context: CommandContext, start: Start): Promise<void> {
  const typed = process.stdin.isTTY;
  const view = createView({ stream: process.stdout, footer: typed ? () => ({ lines: [] }) : undefined });
  const over = new AbortController();
  const stage = createStage(view, over.signal);
  const driver = createDriver(context, start, {
    stage,
    changed: () => {},
    giveBack(texts) {
      for (const text of texts) stage.say(`Not sent: ${inertLine(text)}`);
    },
  });

  async function invite(): Promise<void> {
    const standing = describeStanding(driver.state().standing);
    await stage.aside(async () => process.stdout.write(`${standing}\n> `));
  }

  async function readLines(): Promise<void> {
    for (;;) {
      await driver.settled();
      if (over.signal.aborted) return;
      if (typed) await invite();
      const text = await readLine(over.signal);
      if (text === undefined) return;
      if (text.trim()) driver.submit({ text, typed: text });
    }
  }

  readLines().catch(stage.complain).finally(driver.leave);
  try {
    await runUntilLeft(driver, over);
  } finally {
    await view.close();
  }
}
