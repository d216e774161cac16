import type { JournalEvent } from '../../journal/events.ts';
import type { MarkdownStream } from '../markdown/stream.ts';
import { stopLines, THOUGHT_SHOWN, thoughtLines } from './entries.ts';
import type { Look } from './look.ts';
import type { Page } from './page.ts';

/** The model's words on their way to the page. They read the same whether they were streamed or stored. */
type Replies = {
  think(delta: string): void;
  write(delta: string): void;
  finish(message: Extract<JournalEvent, { type: 'assistant.message' }>): void;
  /** Puts the finished rows on the page. */
  collect(): void;
  preview(): string[];
  /** Drops what has not reached the page. */
  discard(): void;
  /** The turn goes on, so the text that was withheld as its answer is shown after all. */
  release(): void;
  /** The turn is over. */
  settle(): void;
};

type Options = { page: Page; look(): Look; markdown(): MarkdownStream; answer: boolean };

export function createReplies({ page, look, markdown, answer }: Options): Replies {
  let current: { text?: MarkdownStream; thought: string } = { thought: '' };
  let withheld = '';

  function write(text: string): void {
    if (!current.text) page.add('thought', thoughtLines(current.thought, look()));
    current.text ??= markdown();
    current.text.write(text);
  }

  function discard(): void {
    page.endEntry();
    current = { thought: '' };
  }

  function end(): void {
    page.extend('reply', current.text?.end() ?? []);
    discard();
  }

  function release(): void {
    if (!withheld) return;
    const text = markdown();
    text.write(withheld);
    page.add('reply', text.end());
    withheld = '';
  }

  return {
    think(delta) {
      if (current.thought.length < THOUGHT_SHOWN) current.thought += delta;
    },
    write(delta) {
      if (answer) write(delta);
    },
    finish(message) {
      release();
      current.thought = message.reasoning ?? current.thought;
      if (!answer && message.calls.length === 0) withheld = message.text;
      if (message.text && !withheld && !current.text) write(message.text);
      else if (!current.text) page.add('thought', thoughtLines(current.thought, look()));
      end();
      page.add('notice', stopLines(message, look()));
    },
    collect: () => page.extend('reply', current.text?.take() ?? []),
    preview: () => current.text?.preview() ?? [],
    discard,
    release,
    settle() {
      withheld = '';
      end();
    },
  };
}
