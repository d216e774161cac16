import type { Mode } from '../journal/events.ts';
import type { Need, Verdict } from './effects.ts';

export type PolicyContext = {
  mode: Mode;
  root: string;
  home: string;
  /** An environment's home folder, which `~` means to a command in the sandbox. */
  savedHome?: string;
  personalFolder: string;
  sandboxed: boolean;
  /** The settings' rules and the session's grants. */
  allow: string[];
  deny: string[];
  /** Folders outside the workspace that may be read freely, such as skills. */
  readable: string[];
  gitConfigTrusted: boolean;
  /** Resolves symbolic links, also in a path whose end does not exist. Passed in so that the policy stays pure. */
  realPath(path: string): string;
  /** Tells a file from a word that looks like one, as in `git checkout NAME`. */
  exists(path: string): boolean;
  /** Commands go to cmd.exe or a plain sh, which read the same text differently, so parsing proves nothing. */
  lacksBash: boolean;
};

/** What a rule is matched against. */
export type Subject =
  | CommandSubject
  | { kind: 'read' | 'edit'; path: string /** Everything under the path as well. */; tree?: boolean }
  | { kind: 'web' | 'mcp'; name: string };

export type CommandSubject = {
  kind: 'shell' | 'outside';
  /** Variables set for this command alone, as `NAME=value`. An allow rule has to spell them out. */
  variables: string[];
  words: string[];
  /** How many of the words name the action, as two do in `npm install x`. Default: all. */
  depth?: number;
  /** A shorter rule does not cover it: `npm install` is no leave for `npm install -g`. */
  pinned?: boolean;
};

/** One thing that a call would do, whatever the mode. */
export type Finding = {
  risk: Verdict['risk'];
  reason: string;
  needs?: Need[];
  /** Parsing cannot show that it only reads inside the workspace, so it takes a sandbox to hold it. */
  unproven?: boolean;
  /** Runs in no mode, and the reason tells the model what to write instead. Nobody need be asked. */
  mustRephrase?: boolean;
  subject?: Subject;
  /** As in `Verdict`. */
  reveals?: string;
};
