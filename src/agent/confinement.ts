// A conversation's shell, and the verdicts that depend on whether its sandbox really runs.
import { join } from 'node:path';
import type { Shell } from '../host/shell.ts';
import { type Effect, type Verdict, writtenPaths } from '../policy/effects.ts';
import type { JoinedEnvironment } from './environment.ts';
import type { Extension } from './extension.ts';
import type { Runtime } from './runtime.ts';

type Host = Pick<Runtime, 'workspace' | 'settings' | 'conversation' | 'record'>;

type Confinement = {
  /** Starts on first use. */
  shell(): Promise<Shell>;
  judge(effects: Effect[], grants: string[], unconfined?: boolean): Promise<Verdict>;
  /** Starts the sandbox and loads the policy ahead of the first command. The gate reports any failure. */
  warmUp(): void;
  /** Tells the sandbox of approved writes, which it would otherwise take for a job's. */
  extension: Extension;
  close(): Promise<void>;
};

export function createConfinement(host: Host, environment: () => JoinedEnvironment | undefined): Confinement {
  const { workspace, settings, conversation, record } = host;
  const notify = (text: string): void => record({ type: 'notice', text });
  let started: Promise<Shell> | undefined;
  let saidUnsandboxed = false;

  function shell(): Promise<Shell> {
    started ??= import('./guarded-shell.ts').then(({ guardedShell }) =>
      guardedShell(workspace, conversation.id, settings.sandbox, environment(), notify),
    );
    return started;
  }

  async function isSandboxed(): Promise<boolean> {
    const sandbox = await (await shell()).sandbox(conversation.mode);
    if (!sandbox.active && settings.sandbox && !saidUnsandboxed) {
      saidUnsandboxed = true;
      notify(`No sandbox: ${sandbox.reason} Outside auto mode, only read-only commands run unasked. ${sandbox.fix}`);
    }
    return sandbox.active;
  }

  async function judge(effects: Effect[], grants: string[], unconfined = false): Promise<Verdict> {
    const runsCommand = !unconfined && effects.some(({ kind }) => kind === 'command');
    const { judgeHere } = await import('./judging.ts');
    const judgeIf = (sandboxed: boolean): Promise<Verdict> =>
      judgeHere(effects, {
        workspace,
        settings,
        mode: conversation.mode,
        sandboxed,
        savedHome: environment()?.home,
        grants,
        // Long output is saved there, which in a worktree lies outside the workspace.
        readable: [join(workspace.state, 'sessions', conversation.id, 'output')],
      });
    // The policy works while the sandbox starts, which it nearly always does.
    const expected = runsCommand && settings.sandbox;
    const [verdict, actual] = await Promise.all([judgeIf(expected), runsCommand && isSandboxed()]);
    return actual === expected ? verdict : judgeIf(actual);
  }

  return {
    shell,
    judge,
    warmUp() {
      if (!started) Promise.all([isSandboxed(), import('./judging.ts')]).catch(() => {});
    },
    extension: {
      async beforeTool({ prepared: { effects } }) {
        const paths = writtenPaths(effects);
        if (paths.length > 0) (await started)?.expectWrites(paths);
      },
    },
    close: async () => (await started)?.close(),
  };
}
