import type { AgentEvent, JournalEvent } from '../journal/events.ts';
import { type Caret, columnsOf, createLiveRegion } from './live-region.ts';
import { canRedraw, unstyled, wantsColor } from './style.ts';
import { SPINNER_MS } from './transcript/activity.ts';
import { createTranscript } from './transcript.ts';

type Footer = { lines: string[]; cursor?: Caret };

type ViewOptions = {
  stream: NodeJS.WriteStream;
  /** False leaves out the text that ends a turn, for a caller that prints it elsewhere. */
  answer?: boolean;
  /** Drawn below everything else, and kept when rows are short. Plain output has none. */
  footer?(columns: number): Footer;
};

/** A conversation on a stream: redrawn on a terminal, plain lines anywhere else. */
export type View = {
  push(event: AgentEvent): void;
  /** Finished lines, in order with the events. */
  print(text: string): void;
  /** Shows stored events. Nothing is left running, even if they stop in the middle of a turn. */
  replay(events: JournalEvent[]): void;
  /** A frame at once, as after a key. */
  draw(): void;
  /** Loads what the first text will need. Resolves once everything pushed so far can be drawn. */
  warmUp(): Promise<void>;
  /** Prints what is finished, erases the rest and writes nothing until `resume`. Await it before a question. */
  suspend(): Promise<void>;
  resume(): void;
  close(): Promise<void>;
};

/** The least time between frames. Drawing is most of what streaming costs, so deltas wait longer. */
const FRAME_MS = { event: 16, delta: 50 };
/** A frame is drawn at once for this much text, which the terminal can take in without making the writer wait. */
const FULL_FRAME = 12_000;

let markdown: typeof import('./markdown/stream.ts') | undefined;

const hasText = (event: AgentEvent): boolean =>
  event.type === 'text.delta' || (event.type === 'assistant.message' && event.text !== '');

export function createView({ stream, answer, footer }: ViewOptions): View {
  const region = canRedraw(stream) ? createLiveRegion(stream) : undefined;
  const paint = wantsColor(stream) ? String : unstyled;
  const transcript = createTranscript({
    columns: () => columnsOf(stream),
    plain: !region,
    answer,
    markdown: (layout) => (markdown as NonNullable<typeof markdown>).createMarkdownStream(layout),
  });
  /** What waits, in order, while the Markdown renderer loads. */
  let backlog: (() => void)[] | undefined;
  let suspended = false;
  let frame: { timer: NodeJS.Timeout; at: number } | undefined;
  let drawnAt = 0;
  let undrawn = 0;

  function drawAt(at: number): void {
    if (frame && frame.at <= at) return;
    clearTimeout(frame?.timer);
    frame = { timer: setTimeout(draw, Math.min(SPINNER_MS, Math.max(0, at - Date.now()))), at };
  }

  function write(live: string[], cursor?: Caret): void {
    clearTimeout(frame?.timer);
    frame = undefined;
    const print = paint(transcript.take());
    if (region) region.update({ print, live: live.map((line) => paint(line)), cursor });
    else if (print) stream.write(print);
  }

  function draw(): void {
    if (suspended) return;
    [drawnAt, undrawn] = [Date.now(), 0];
    const live = transcript.live(drawnAt);
    const { lines = [], cursor } = (region && footer?.(columnsOf(stream))) || {};
    const above = live.length > 0 && lines.length > 0 ? [...live, ''] : live;
    write([...above, ...lines], cursor && { row: above.length + cursor.row, column: cursor.column });
    if (live.length > 0) drawAt(drawnAt + SPINNER_MS);
  }

  function enqueue(action: () => void, gap = FRAME_MS.event): void {
    if (backlog) backlog.push(action);
    else action();
    if (!suspended) drawAt(drawnAt + gap);
  }

  async function warmUp(): Promise<void> {
    markdown ??= await import('./markdown/stream.ts');
    const actions = backlog ?? [];
    backlog = undefined;
    for (const action of actions) enqueue(action);
  }

  function push(event: AgentEvent): void {
    if (!markdown && !backlog && hasText(event)) {
      backlog = [];
      void warmUp();
    }
    enqueue(() => transcript.push(event), 'ts' in event ? FRAME_MS.event : FRAME_MS.delta);
    if (event.type === 'text.delta') undrawn += event.text.length;
    if (undrawn > FULL_FRAME && !backlog) draw();
  }

  async function suspend(): Promise<void> {
    if (backlog) await warmUp();
    write([]);
    suspended = true;
  }

  stream.on('resize', draw);
  return {
    push(event) {
      // A plain session's user has just typed the line, and can still see it.
      if (region || !footer || event.type !== 'user.message') push(event);
    },
    print: (text) => enqueue(() => transcript.print(text)),
    replay(events) {
      for (const event of events) push(event);
      enqueue(transcript.settle);
    },
    draw,
    warmUp,
    suspend,
    resume() {
      suspended = false;
      draw();
    },
    async close() {
      stream.off('resize', draw);
      enqueue(transcript.settle);
      await suspend();
    },
  };
}
