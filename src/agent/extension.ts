import type { Outcome, ToolResult } from '../journal/events.ts';
import type { ToolCall } from '../journal/messages.ts';
import type { Verdict } from '../policy/effects.ts';
import type { PreparedCall } from '../tools/tool.ts';
import type { ReportedCall } from '../workspace/checkpoints/reported.ts';

export type AllowedCall = { call: ToolCall; prepared: Omit<PreparedCall, 'run'>; verdict: Verdict };

/** A side concern of the turn loop: checkpoints, hooks, a subfolder's instructions. */
export type Extension = {
  /** Also sees the calls of `delegate`'s helpers. */
  coversHelpers?: boolean;
  /** Runs before the first request, so it only schedules work. */
  turnStarted?(turn: number): void;
  /** Between steps, when every call has its result. A thrown TurnEnd ends the turn. */
  beforeStep?(): void;
  /** Another agent is about to work. From now to the end of the turn, files may change without a call. */
  beforeAgent?(): Promise<void>;
  /** That agent has reported the end of a call, or stopped with it open. */
  afterAgentCall?(call: ReportedCall): void;
  /** After the gate allowed the call. A thrown UserError refuses it. */
  beforeTool?(allowed: AllowedCall, signal: AbortSignal): Promise<void>;
  /** Follows every call that ran, failed ones too. Text that it returns is added to the result. */
  afterTool?(allowed: AllowedCall, result: ToolResult, signal: AbortSignal): Promise<string | undefined>;
  /** Before `turn.ended` is written, whatever the outcome. */
  turnEnding?(outcome: Outcome): Promise<void>;
};
