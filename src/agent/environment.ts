// `--env`: what a named environment adds to a conversation, or to a sandbox that is started by hand.
import { type InitHost, initialise } from '../environments/init.ts';
import { type Environment, openEnvironment } from '../environments/open.ts';
import type { Extension } from './extension.ts';
import { guardedShell } from './guarded-shell.ts';
import type { Runtime } from './runtime.ts';

export type JoinedEnvironment = Environment & {
  extension: Extension;
  /** Before a turn or a command. */
  setUp(signal: AbortSignal): Promise<void>;
};

type Host = Pick<Runtime, 'workspace' | 'conversation' | 'record' | 'shell'>;

export async function runInit(environment: Environment, host: Omit<InitHost, 'shellIn'>): Promise<void> {
  if (!environment.hasInit) return;
  await initialise(environment.name, { ...host, shellIn: (place) => guardedShell(place, 'init', true, environment) });
}

export async function joinEnvironment(
  name: string,
  { workspace, conversation, record, shell }: Host,
): Promise<JoinedEnvironment> {
  const environment = await openEnvironment(name, workspace);
  const say = (text: string): void => record({ type: 'notice', text });
  let isSetUp = false;
  let facts: string[] = [];

  async function setUp(signal: AbortSignal): Promise<void> {
    if (isSetUp) return;
    const sandbox = await (await shell()).sandbox(conversation.mode);
    if (sandbox.active) await runInit(environment, { say, signal });
    else
      say(
        `With no sandbox, environment ${environment.name} gives only its variables: no home folder and no init script.`,
      );
    isSetUp = true;
    const { names } = environment;
    facts = [
      names.length > 0 && `Commands have these variables; secret values are masked in output: ${names.join(', ')}.`,
      sandbox.active &&
        "In the sandbox, $HOME is a saved folder, not the user's. Tools installed there stay. Only commands reach it, not the file tools.",
    ].filter((fact) => fact !== false);
  }

  function beforeStep(): void {
    if (facts.length > 0) record({ type: 'note', text: facts.splice(0).join(' ') });
  }

  return { ...environment, setUp, extension: { beforeStep } };
}
