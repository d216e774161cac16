/** What a call would do, declared before it runs. Paths are absolute, with symbolic links resolved. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string }
  /** One more line in the project's memory file. */
  | { kind: 'note'; path: string }
  | { kind: 'command'; command: string; cwd: string /** The model asks to leave the sandbox. */; outside?: boolean }
  /** `named`: the user or a search result named this host. `isPrivate`: it resolves to a private or link-local address. */
  | { kind: 'fetch'; url: string; named: boolean; isPrivate: boolean }
  /** Another agent asks for something that it does not describe. */
  | { kind: 'unknown' }
  /** `paths`: the files that its arguments may name. */
  | { kind: 'mcp'; tool: string; readOnly: boolean; paths?: string[] };

/** What an allowed command gets beyond its mode's sandbox: the network, a writable `.git`, or no sandbox at all. */
export type Need = 'network' | 'git' | 'outside';

export type Verdict = {
  decision: 'allow' | 'ask' | 'refuse';
  risk: 'read' | 'workspace' | 'gated' | 'critical';
  /** A phrase that both the user and the model can act on. */
  reason: string;
  needs: Need[];
  /** The credential files whose content the call is meant to show. A path may hold wildcards. */
  reveals?: string[];
  /** The allow rules that an `always` answer adds for the session, and the same in words. */
  grant?: { rules: string[]; scope: string };
};

export const writtenPaths = (effects: Effect[]): string[] =>
  effects.flatMap((effect) => (effect.kind === 'write' ? effect.path : []));
