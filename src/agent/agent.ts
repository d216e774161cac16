import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { Effort, Settings } from '../host/settings-schema.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { AgentEvent, EventBody, Mode, UserInput } from '../journal/events.ts';
import { type Receipt, receiptOf } from '../journal/receipt.ts';
import { createJournal, openJournal } from '../journal/writer.ts';
import type { Model } from '../providers/model.ts';
import { createTally } from '../workspace/stats-record.ts';
import type { Origin } from '../workspace/worktrees/create.ts';
import { assemble } from './assemble.ts';
import type { Budget } from './budget.ts';
import type { Description } from './describe.ts';
import type { Extension } from './extension.ts';
import { type EngineWishes, ownAffair, withEngines } from './external/choice.ts';
import type { Approver } from './gate.ts';
import type { Mcp } from './mcp.ts';
import { createModelChooser } from './model-choice.ts';
import type { Runtime } from './runtime.ts';
import { type Finish, type Front, runTurn } from './turn.ts';
import { runUserCommand } from './user-command.ts';

export type { Approver } from './gate.ts';

export type AgentOptions = EngineWishes & {
  workspace: Workspace;
  settings: Settings;
  front: Front;
  /** The conversation to continue. Throws `locked` when another process writes it. Default: a new one. */
  id?: string;
  /** Default: plan mode if the conversation was left in it, else normal. */
  mode?: Mode;
  /** Without one, a turn that needs an approval ends as `needs-approval`. */
  approver?: Approver;
  /** Runs ahead of the built-in ones. */
  extension?: Extension;
  /** Starts a new conversation in a worktree. A stored one always goes back to where it worked. */
  worktree?: Origin;
  /** Answers the question about a pull request with yes. */
  openPr?: boolean;
  /** One of several attempts: it offers no pull request. */
  isTry?: boolean;
  /** Shared with other agents. */
  budget?: Budget;
};

/** The one writer of a conversation. Nothing is stored until the first turn. */
export type Agent = {
  /** Where it works: in a worktree conversation, not where devstation was started. */
  readonly workspace: Workspace;
  readonly conversation: Readonly<Conversation>;
  /** The allow rules that `always` answers have added. */
  readonly grants: string[];
  readonly mcp: Mcp;
  /** Listeners run after `conversation` has taken the event in. Returns the way to stop listening. */
  subscribe(listener: (event: AgentEvent) => void): () => void;
  /** Without input it carries on where the conversation stopped. Failures end the turn and are in the receipt. */
  runTurn(input: UserInput | undefined, signal: AbortSignal): Promise<Receipt>;
  /** Adds a message to the running turn, before its next request. */
  steer(input: UserInput): void;
  /** Takes effect at once, also in the middle of a turn. */
  setMode(mode: Mode): void;
  /** Before the first turn or command. The name must come from the user, never from a journal. */
  useEnvironment(name: string): Promise<void>;
  /** Resolves the model, or switches to `name`, and records it. Throws `auth` when none is set up. */
  useModel(name?: string): Promise<Model>;
  /** Hands the work to another agent, given as `--agent` takes it. */
  useEngine(typed: string): Promise<Model>;
  /** The other agent that does the work, as the user gave it. */
  engine(): string | undefined;
  /** For this conversation. Undefined goes back to the settings' level. */
  setEffort(level: Effort | undefined): Promise<Model>;
  /** Runs the user's own command, outside the sandbox, and shares its output with the model. */
  runUserCommand(command: string, signal: AbortSignal): Promise<void>;
  /** Replaces the history with a summary. */
  compact(focus: string | undefined, signal: AbortSignal): Promise<void>;
  /** A commit message for this patch. Undefined when no model is set up. */
  describe(patch: string, signal: AbortSignal): Promise<Description | undefined>;
  record(event: EventBody): void;
  /** Ends background commands and releases the conversation. */
  close(): Promise<void>;
};

export async function openAgent(options: AgentOptions): Promise<Agent> {
  const { settings, front, id } = options;
  const journal = id ? openJournal(options.workspace, id) : createJournal(options.workspace);
  const { conversation } = journal;
  const origin = id ? undefined : options.worktree;
  const stay =
    (origin || conversation.worktree) &&
    (await (await import('./worktree.ts')).enterWorktree(options.workspace, journal, origin));
  const workspace = stay?.workspace ?? options.workspace;
  const listeners = new Set<(event: AgentEvent) => void>([createTally(workspace, conversation)]);
  const emit = (event: AgentEvent): void => {
    for (const listener of listeners) listener(event);
  };
  const record = (body: EventBody): void => emit(journal.record(body));
  const base = { workspace, settings, conversation, record, emit };
  const parts = assemble(base, options.approver, options.budget);
  async function setUp(signal: AbortSignal): Promise<void> {
    await parts.environment()?.setUp(signal);
    await stay?.setUp({ ...base, shell: parts.shell }, signal);
  }
  const pullApprover: Approver | undefined = options.openPr ? async () => ({ answer: 'yes' }) : options.approver;
  const offerPull: Finish = async (runtime, signal) =>
    (await import('./pull-request.ts')).offerPullRequest(runtime, pullApprover, signal);
  if (options.extension) parts.extensions.unshift(options.extension);
  const chooser = { workspace: options.workspace, settings, conversation, record };
  const models = withEngines(createModelChooser(chooser, options, parts.budget.admit), chooser, options);
  const readyRuntime = async (): Promise<Runtime> => ({
    ...parts.runtimeFor(await models.use(), models.fallBack),
    engine: models.engine(),
  });

  function setMode(mode: Mode): void {
    if (mode !== conversation.mode) record({ type: 'mode.changed', mode });
  }

  // Auto mode is never taken from a journal, which could have come with a clone.
  setMode(options.mode ?? (conversation.mode === 'plan' ? 'plan' : 'normal'));

  return {
    workspace,
    conversation,
    grants: parts.grants,
    mcp: parts.mcp,
    record,
    setMode,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async runTurn(input, signal) {
      if (!input && conversation.messages.length === 0) {
        throw new UserError('usage', 'This conversation has no request yet. Say what to do.');
      }
      const runtime = await readyRuntime();
      await setUp(signal);
      const finish = conversation.worktree?.github && !options.isTry ? offerPull : undefined;
      await runTurn(runtime, front, input, signal, finish);
      await models.turnEnded();
      return receiptOf(conversation);
    },
    steer: (input) => void parts.steering.push(input),
    useEnvironment: parts.useEnvironment,
    useModel: models.use,
    useEngine: models.useEngine,
    engine: () => models.engine()?.typed,
    setEffort: models.setEffort,
    async runUserCommand(command, signal) {
      await setUp(signal);
      await runUserCommand({ ...base, shell: parts.shell }, command, signal);
    },
    async compact(focus, signal) {
      const runtime = await readyRuntime();
      if (runtime.engine) throw ownAffair(runtime.engine.name);
      await (await import('./compaction.ts')).compactAll(runtime, focus, signal);
    },
    async describe(patch, signal) {
      const runtime = await readyRuntime().catch(() => undefined);
      return runtime && (await import('./describe.ts')).describeChange(runtime, patch, signal);
    },
    close: () =>
      Promise.all([parts.close(), models.engine()?.close()])
        .finally(() => journal.close())
        .then(stay?.leave),
  };
}
