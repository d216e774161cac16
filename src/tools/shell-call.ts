import { UserError } from '../host/errors.ts';
import { SECRET_MASK } from '../host/secrets.ts';
import type { CommandResult } from '../host/shell.ts';
import type { ToolResult } from '../journal/events.ts';
import type { ShellArguments } from './shell.ts';
import type { PreparedCall, ToolContext } from './tool.ts';

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 3600;
// Linux refuses a single argument of 128 KiB.
const MOST_BYTES = 100_000;
const STOP_REQUEST = /^\s*kill\s+(?:-\w+\s+)?%(\d+)\s*$/;

export function prepareShellCall(args: ShellArguments, context: ToolContext): PreparedCall {
  const { command, background, outside } = args;
  checkCommand(command);
  const job = STOP_REQUEST.exec(command)?.[1];
  if (job) return { subject: command, effects: [], run: () => stopJob(Number(job), context) };

  const timeoutSeconds = args.timeout && args.timeout > 0 ? Math.min(args.timeout, MOST_SECONDS) : DEFAULT_SECONDS;
  return {
    subject: command,
    effects: [{ kind: 'command', command, cwd: context.workspace.cwd, outside }],
    async run({ mode, needs, signal, onOutput }) {
      const shell = await context.shell();
      const { outputLimit } = context;
      const options = { mode, needs, signal, onOutput, outputLimit };
      const result = await shell.run(command, background ? { ...options, background } : { ...options, timeoutSeconds });
      return describe(command, result, timeoutSeconds);
    },
  };
}

function checkCommand(command: string): void {
  if (!command.trim()) throw new UserError('arguments', 'Not run: the command is empty.');
  if (command.includes('\0')) {
    throw new UserError('arguments', "Not run: a command cannot hold a NUL character. Use printf '\\0'.");
  }
  if (command.includes(SECRET_MASK)) {
    throw new UserError('secret', `Not run: ${SECRET_MASK} stands for a secret. Use its variable instead.`);
  }
  if (Buffer.byteLength(command) > MOST_BYTES) {
    throw new UserError('arguments', 'Not run: the command is over 100 kB. Write it to a file and run that.');
  }
}

async function stopJob(job: number, context: ToolContext): Promise<ToolResult> {
  await (await context.shell()).stop(job);
  return { text: `Job ${job} has ended.`, summary: 'stopped' };
}

function describe(command: string, result: CommandResult, timeoutSeconds: number): ToolResult {
  const { exitCode, output, notes, stopped } = result;
  const { summary, status } = ending(result, timeoutSeconds);
  const remarks = [...(status ? [status] : []), ...notes].map((remark) => `[${remark}]`);
  return {
    text: [output.trimEnd(), ...remarks].filter(Boolean).join('\n') || '[No output. Exit code 0.]',
    isError: stopped !== undefined || Boolean(exitCode),
    summary,
    command: { command, exitCode },
  };
}

function ending({ exitCode, stopped }: CommandResult, seconds: number): { summary: string; status?: string } {
  if (stopped === 'interrupted') return { summary: 'interrupted', status: 'Interrupted by the user.' };
  if (stopped === 'timeout') {
    const status = `Stopped after ${seconds} s. Give a longer timeout, or use background: true for a server.`;
    return { summary: `timed out after ${seconds} s`, status };
  }
  if (exitCode === null) return { summary: 'in the background' };
  return { summary: `exit ${exitCode}`, status: exitCode === 0 ? undefined : `Exit code ${exitCode}.` };
}
