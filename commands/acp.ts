import { serve } from '../src/acp/server.ts';
import type { CommandContext } from '../src/command/command.ts';

export async function run(context: CommandContext): Promise<undefined> {
  if (process.stdin.isTTY) {
    process.stderr.write('This command is for an editor to start: see docs/other-programs.md. Ctrl-C leaves.\n');
  }
  await serve(context);
}
