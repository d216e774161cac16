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
  let linesRead = 0;

  /** Once the work is done, unless another line has come by then. */
  async function invite(): Promise<void> {
    const before = linesRead;
    await driver.settled();
    if (linesRead !== before || over.signal.aborted) return;
    await stage.aside(async () => process.stdout.write(`${describeStanding(driver.state().standing)}\n> `));
  }

  /** A person's lines are read during a turn too, and steer it. A pipe's lines each wait for the one before. */
  async function readLines(): Promise<void> {
    for (;;) {
      if (typed) invite().catch(stage.complain);
      else await driver.settled();
      const text = await readLine(over.signal);
      linesRead++;
      if (text === undefined) break;
      if (text.trim()) driver.submit({ text, typed: text });
    }
    // Ctrl-D leaves the cursor behind the prompt.
    if (typed && !over.signal.aborted) process.stdout.write('\n');
    await driver.settled();
  }

  function fail(error: unknown): void {
    stage.complain(error);
    process.exitCode = 1;
  }

  readLines().catch(fail).finally(driver.leave);
  try {
    await runUntilLeft(driver, over);
  } finally {
    await view.close();
  }
}
