// Builds the parts that last as long as a conversation is open. Each slow one starts on first use.

import { join } from 'node:path';
import type { Shell } from '../host/shell.ts';
import type { LiveEvent, UserInput } from '../journal/events.ts';
import { carriedFrom } from '../journal/fold-turn.ts';
import type { Effect, Verdict } from '../policy/effects.ts';
import type { Model } from '../providers/model.ts';
import { findBuiltInTool } from '../tools/toolbox.ts';
import { type Budget, createBudget } from './budget.ts';
import { checkpointing } from './checkpointing.ts';
import type { JoinedEnvironment } from './environment.ts';
import type { Extension } from './extension.ts';
import { fileSecrets } from './file-secrets.ts';
import { type Approver, createGate } from './gate.ts';
import { hooks } from './hooks.ts';
import { localInstructions } from './knowledge.ts';
import { createMcp } from './mcp.ts';
import type { Runtime } from './runtime.ts';

type Base = Pick<Runtime, 'workspace' | 'settings' | 'conversation' | 'record' | 'emit'>;
type Parts = Pick<Runtime, 'shell' | 'mcp' | 'budget' | 'steering' | 'extensions'> & {
  grants: string[];
  useEnvironment(name: string): Promise<void>;
  environment(): JoinedEnvironment | undefined;
  runtimeFor(model: Model, fallBack: Runtime['fallBack']): Runtime;
  close(): Promise<void>;
};

export function assemble(base: Base, approver: Approver | undefined, sharedBudget?: Budget): Parts {
  const { workspace, settings, conversation, record } = base;
  let started: Promise<Shell> | undefined;
  let environment: JoinedEnvironment | undefined;
  let saidUnsandboxed = false;
  const grants: string[] = [];
  const mcp = createMcp(base);
  const turnGrants: string[] = [];
  const secrets = fileSecrets(workspace);

  function startShell(): Promise<Shell> {
    started ??= import('./guarded-shell.ts').then(({ guardedShell }) =>
      guardedShell(workspace, conversation.id, settings.sandbox, environment, (text) =>
        record({ type: 'notice', text }),
      ),
    );
    return started;
  }

  const shell = (): Promise<Shell> => secrets.refresh().then(startShell);

  async function isSandboxed(): Promise<boolean> {
    const sandbox = await (await startShell()).sandbox(conversation.mode);
    if (!sandbox.active && settings.sandbox && !saidUnsandboxed) {
      saidUnsandboxed = true;
      const text = `No sandbox: ${sandbox.reason} Outside auto mode, only read-only commands run unasked. ${sandbox.fix}`;
      record({ type: 'notice', text });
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
        savedHome: environment?.home,
        grants: [...grants, ...turnGrants],
        // Long output is saved there, which in a worktree lies outside the workspace.
        readable: [join(workspace.state, 'sessions', conversation.id, 'output')],
      });
    // The policy works while the sandbox starts, which it nearly always does.
    const expected = runsCommand && settings.sandbox;
    const [verdict, actual] = await Promise.all([judgeIf(expected), runsCommand && isSandboxed()]);
    return actual === expected ? verdict : judgeIf(actual);
  }

  function emit(event: LiveEvent): void {
    // The sandbox starts while the model is still writing the command. The gate reports any failure.
    if (event.type === 'call.started' && event.tool === 'shell' && !started) isSandboxed().catch(() => {});
    base.emit(event);
  }

  const approvedWrites: Extension = {
    async beforeTool({ prepared: { effects } }) {
      const paths = effects.flatMap((effect) => (effect.kind === 'write' ? effect.path : []));
      if (paths.length > 0) (await started)?.expectWrites(paths);
    },
  };

  const shared = {
    ...base,
    emit,
    shell,
    mcp,
    budget: sharedBudget ?? createBudget(settings.budget, carriedFrom(conversation.turn).usd),
    gate: createGate({ judge, grants, record, approver }),
    turnGrants,
    steering: [] as UserInput[],
    // Hooks come first, so that a checkpoint counts what a formatter did as part of the edit.
    extensions: [
      secrets,
      hooks({ ...base, shell }),
      approvedWrites,
      localInstructions(base),
      checkpointing({ ...base, shell: startShell }),
    ],
    findTool: async (name: string) => findBuiltInTool(name) ?? mcp.findTool(name),
  };

  return {
    ...shared,
    grants,
    async useEnvironment(name) {
      environment = await (await import('./environment.ts')).joinEnvironment(name, shared);
      shared.extensions.push(environment.extension);
    },
    environment: () => environment,
    runtimeFor(model, fallBack) {
      const runtime: Runtime = {
        ...shared,
        model,
        fallBack,
        delegate: async (...job) => (await import('./delegate.ts')).runHelper(runtime, ...job),
      };
      return runtime;
    },
    close: async () =>
      void (await Promise.all([mcp.close(), started?.then((each) => each.close())]).finally(environment?.close)),
  };
}
