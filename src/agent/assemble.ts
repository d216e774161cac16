// Builds the parts that last as long as a conversation is open. Each slow one starts on first use.

import type { Shell } from '../host/shell.ts';
import type { LiveEvent, UserInput } from '../journal/events.ts';
import { carriedFrom } from '../journal/fold-turn.ts';
import type { Effect, Verdict } from '../policy/effects.ts';
import type { Model } from '../providers/model.ts';
import { findBuiltInTool } from '../tools/toolbox.ts';
import { type Budget, createBudget } from './budget.ts';
import { createConfinement } from './confinement.ts';
import type { JoinedEnvironment } from './environment.ts';
import { checkpointing } from './extensions/checkpointing.ts';
import { fileSecrets } from './extensions/file-secrets.ts';
import { hooks } from './extensions/hooks.ts';
import { localInstructions } from './extensions/local-instructions.ts';
import { type Approver, createGate } from './gate.ts';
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
  let environment: JoinedEnvironment | undefined;
  const grants: string[] = [];
  const turnGrants: string[] = [];
  const mcp = createMcp(base);
  const secrets = fileSecrets(workspace);
  const confinement = createConfinement(base, () => environment);
  const shell = (): Promise<Shell> => secrets.refresh().then(confinement.shell);
  const judge = (effects: Effect[], unconfined?: boolean): Promise<Verdict> =>
    confinement.judge(effects, [...grants, ...turnGrants], unconfined);

  function emit(event: LiveEvent): void {
    // The sandbox starts while the model is still writing the command.
    if (event.type === 'call.started' && event.tool === 'shell') confinement.warmUp();
    base.emit(event);
  }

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
      confinement.extension,
      localInstructions(base),
      checkpointing({ ...base, shell: confinement.shell }),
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
    close: async () => void (await Promise.all([mcp.close(), confinement.close()]).finally(environment?.close)),
  };
}
