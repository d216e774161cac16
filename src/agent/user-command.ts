import type { Runtime } from './runtime.ts';

type Host = Pick<Runtime, 'conversation' | 'record' | 'emit' | 'shell'>;

const LIMITS = { timeoutSeconds: 24 * 3600, outputLimit: 20_000 };

/** Runs what the user typed after `!`, outside the sandbox, and shares its output with the model. */
export async function runUserCommand(host: Host, command: string, signal: AbortSignal): Promise<void> {
  const { conversation, record, emit } = host;
  const { exitCode, output, notes } = await (await host.shell()).run(command, {
    ...LIMITS,
    mode: conversation.mode,
    needs: ['outside'],
    signal,
    onOutput: (text) => emit({ type: 'tool.output', callId: 'user', text }),
  });
  record({ type: 'user.command', command, exitCode, output: [output, ...notes].join('\n') });
}
