import type { Agent } from '../agent/agent.ts';
import type { Workspace } from '../host/paths.ts';
import type { Settings } from '../host/settings-schema.ts';
import type { UserInput } from '../journal/events.ts';
import type { Questions } from '../terminal/questions.ts';

export type Flag = {
  name: string;
  short?: string;
  /** Its placeholder, such as `n`. None: a switch. */
  value?: string;
  /** May be given again; the values are joined by commas. */
  repeats?: boolean;
  /** Joins them in place of the comma, where a value can hold one. */
  separator?: string;
  summary: string;
};

/** One record feeds both front ends, help, the slash menu, shell completion and the reference page. */
export type Command = {
  name: string;
  aliases?: string[];
  group: string;
  summary: string;
  /** As help shows them, such as `[id] [note…]`. `<x>` is required and `…` takes the rest. */
  args?: string;
  flags?: Flag[];
  /** Default: both. */
  only?: 'shell' | 'session';
  /** What the first argument completes to. */
  completes?: string[] | 'conversation' | 'command' | 'skill' | 'model';
  /** In the session it need not wait for a running turn: always, or only with the flag of this name. */
  midTurn?: true | string;
  /** Everything from the first argument on is text, even where it looks like a flag. */
  verbatim?: boolean;
  /** Prints its text even to a pipe, unless `--json` is given. */
  prefersText?: boolean;
  load(): Promise<{ run(context: CommandContext): Promise<CommandResult | undefined> }>;
};

/** A command as its group lists it. */
export type Entry = Omit<Command, 'group'>;

export type Flags = Record<string, string | boolean | undefined>;

export type CommandContext = {
  args: string[];
  /** By long name. */
  flags: Flags;
  workspace: Workspace;
  commands: Command[];
  /** Read anew on each call, with the flags applied. */
  settings(): Promise<Settings>;
  json: boolean;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
  /** Shows lines ahead of the result, such as what a question is about. In JSON mode they go to stderr. */
  print(text: string): void;
  /** Undefined when nobody could answer. */
  questions(): Promise<Questions | undefined>;
  /** Present when the command was typed in the session. */
  session?: Session;
};

/** The same result twice: as data for JSON, and for people. `text` makes untrusted text inert itself. */
export type CommandResult = { data: unknown; text(): string; exitCode?: number };

export type Session = {
  readonly agent: Agent;
  /** Switches to a stored conversation and replays its end, or to a new one, which `flags` may put in a worktree. */
  open(id?: string, flags?: Flags): Promise<void>;
  /** Steers the running turn, or starts one once the command has returned. Without input it carries on. */
  send(input?: UserInput): void;
  exit(): void;
  /** Takes the prompt off the screen while `work` draws there. */
  aside<Result>(work: () => Promise<Result>): Promise<Result>;
};
