import { commands } from '../commands/registry.ts';
import { dispatch } from './cli/dispatch.ts';
import { showError } from './cli/output.ts';
import { errorCode } from './host/errors.ts';

const interruption = new AbortController();

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => {
    // The session listens for itself.
    if (process.listenerCount(signal) > 1) return;
    if (interruption.signal.aborted) process.exit(130);
    interruption.abort();
  });
}

process.on('uncaughtException', (error) => {
  // Whoever read our output has gone, as `head` does.
  if (errorCode(error) === 'EPIPE') process.exit(0);
  showError(error, !process.stdout.isTTY).then(process.exit);
});

const drained = (stream: NodeJS.WriteStream): unknown =>
  stream.writableLength > 0 && new Promise((resolve) => stream.write('', resolve));

dispatch(commands, process.argv.slice(2), interruption.signal).then(async (code) => {
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code || process.exitCode);
});
