// The engine's process: takes one order at a time from devstation, and ends when devstation does.
import type { Generate, Load, Order, Outcome, Report } from '../messages.ts';
import { reportOf } from './failure.ts';
import { generate } from './generate.ts';
import type { Chat, Library } from './library.ts';
import { load } from './load.ts';

const report = (message: Report): void => void process.send?.(message);

// An ordinary exit would wait for the library's threads, which can be busy for minutes.
const end = (): void => void process.kill(process.pid, 'SIGKILL');
process.on('disconnect', end);
if (!process.connected) end();
// The library forks a process to try out a GPU, which must not run the launcher again.
process.execArgv = [];

function serve(library: Library): void {
  let chat: Chat;
  let interruption = new AbortController();

  async function carryOut(order: Load | Generate): Promise<Outcome> {
    interruption = new AbortController();
    if (order.type === 'generate') return generate(chat, order, interruption.signal, report);
    chat = await load(library, order);
    return { type: 'loaded', contextWindow: chat.sequence.contextSize };
  }

  process.on('message', (order: Order) => {
    if (order.type === 'stop') interruption.abort();
    else carryOut(order).then(report, (error) => report(reportOf(error, 'other')));
  });
}

/** For the promise of the library, which only the launcher can import. */
export const handlers = [serve, (error: Error): void => report(reportOf(error, 'engine'))];
