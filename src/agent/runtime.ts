import { UserError } from '../host/errors.ts';
import type { EventBody, LiveEvent, Outcome, UserInput } from '../journal/events.ts';
import type { Model } from '../providers/model.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';
import type { Budget } from './budget.ts';
import type { Extension } from './extension.ts';
import type { Engine } from './external/engine.ts';
import type { Gate } from './gate.ts';
import type { Mcp } from './mcp.ts';

/** What the loop works with, for the conversation itself or for a helper. */
export type Runtime = Omit<ToolContext, 'outputLimit'> & {
  record(event: EventBody): void;
  emit(event: LiveEvent): void;
  model: Model;
  /** Another agent, which does the work in the place of the model and the loop. */
  engine?: Engine;
  /** The model that takes over after this error, if there is one. */
  fallBack(failed: Model, error: unknown): Promise<Model | undefined>;
  budget: Budget;
  gate: Gate;
  mcp: Mcp;
  /** Allow rules that end with the turn: a skill's `allowed-tools`. */
  turnGrants: string[];
  extensions: Extension[];
  findTool(name: string): Promise<Tool | undefined>;
  /** Messages that came in during the turn and are not yet in the journal. */
  steering: UserInput[];
};

/** Ends the turn. Unlike other errors inside a call, it is never handed to the model. */
export class TurnEnd extends UserError {
  readonly outcome: Outcome;

  constructor(outcome: Outcome, message: string, code: string = outcome) {
    super(code, message);
    this.outcome = outcome;
  }
}
