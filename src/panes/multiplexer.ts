import type { Phase } from '../terminal/attention.ts';
import type { Place } from './place.ts';

export type Pane = {
  id: string;
  /** A shorter name that also selects it. */
  number?: string;
  title: string;
  folder: string;
  program: string;
  /** Known only where an agent runs. */
  state?: Phase;
};

export type Layout = { kind: 'right' | 'down' | 'overlay' } | { kind: 'grid'; rows: number; columns: number };

/** What tmux and Zentty both do. A failure is a UserError. */
export type Multiplexer = {
  place: Place;
  list(): Promise<Pane[]>;
  /** Runs the shell script at this path in each new pane. For an overlay it may settle only when that closes. */
  open(layout: Layout, script: string): Promise<unknown>;
  /** The screen and, with `scrollback`, at least that many lines before its end. */
  read(pane: string, scrollback?: number): Promise<string>;
  /** Pastes the text and presses Enter. */
  type(pane: string, text: string): Promise<unknown>;
};
