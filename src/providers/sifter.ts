// Open models mix thinking and calls into their text. This sorts the three as they stream, so no markup is shown.
import type { ToolSpec } from '../journal/messages.ts';
import { type Draft, extended } from './draft.ts';
import { CALL_MARKERS, type Parsed, parseBareCalls, parseMarkedCall } from './written-calls.ts';

export type Sifter = { push(text: string): void; finish(): void };

type State = 'start' | 'thinking' | 'text' | 'marked' | 'json';

// Judging one can take a pass over the whole reply, and a stuck model repeats them. Later ones are text.
const MOST_MARKERS = 100;
const THINK = '<think>';
const THINK_END = '</think>';
const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/s;

export function createSifter(draft: Draft, tools: ToolSpec[]): Sifter {
  // Everything after a marker is held to the end of the reply, since only then is it known to be a whole call.
  let state: State = 'start';
  let pending = '';
  let markersMet = 0;
  const markers = tools.length > 0 ? CALL_MARKERS : [];
  const code = createCodeTracker();

  function take(length: number): string {
    const taken = pending.slice(0, length);
    pending = pending.slice(length);
    return taken;
  }

  function show(text: string): void {
    code.feed(text);
    draft.say(text);
  }

  function siftStart(): State {
    const opening = pending.trimStart();
    if (opening.startsWith(THINK)) {
      pending = opening.slice(THINK.length);
      return 'thinking';
    }
    if (THINK.startsWith(opening) || /^\[\s*$/.test(opening)) return 'start';
    pending = pending.replace(/^\s*\n/, '');
    return markers.length > 0 && /^(\[\s*)?\{/.test(opening) ? 'json' : 'text';
  }

  function siftThinking(): State {
    const end = pending.indexOf(THINK_END);
    const thought = take(end >= 0 ? end : Math.max(0, pending.length - THINK_END.length));
    draft.think(draft.reasoning ? thought : thought.trimStart());
    if (end < 0) return 'thinking';
    take(THINK_END.length);
    return 'start';
  }

  function sift(): void {
    for (let before: State | undefined; state !== before; ) {
      before = state;
      if (state === 'start') state = siftStart();
      else if (state === 'thinking') state = siftThinking();
      else if (state === 'text') state = siftText();
    }
  }

  function siftText(): State {
    for (let at = pending.search(/[<[]/); at >= 0; at = pending.search(/[<[]/)) {
      show(take(at));
      if (markers.some((marker) => pending.startsWith(marker))) {
        if (++markersMet <= MOST_MARKERS && !code.isInside()) return 'marked';
      } else if (markers.some((marker) => marker.startsWith(pending))) return 'text';
      show(take(1));
    }
    show(take(pending.length));
    return 'text';
  }

  function accept({ calls, rest }: Parsed): void {
    for (const call of calls) draft.startCall(call.name).arguments = call.arguments;
    pending = rest.trimStart();
  }

  return {
    push(text) {
      pending = extended(pending, text);
      // Blank text decides nothing at the start, and a stuck model writes it without end.
      if (state !== 'start' || /\S/.test(text)) sift();
    },
    finish() {
      sift();
      if (state === 'thinking') return draft.think(draft.reasoning ? pending : pending.trimStart());
      // A server that parsed some calls would have parsed these too, if they were calls.
      if (draft.calls.length > 0) return show(take(pending.length).trimEnd());
      if (state === 'json') {
        const calls = parseBareCalls(pending, tools);
        // Markup inside other JSON is data.
        if (calls) accept({ calls, rest: '' });
      }
      while (state === 'marked') {
        const parsed = parseMarkedCall(pending, tools, draft.stop === 'length');
        if (parsed) accept(parsed);
        else show(take(1));
        state = siftText();
      }
      show(take(pending.length));
    },
  };
}

/** Knows whether the text so far ends inside a fence, a code span, an indented block or a quotation. */
function createCodeTracker(): { feed(text: string): void; isInside(): boolean } {
  let line = '';
  let fence: string | undefined;

  function endLine(): void {
    const [, mark, info = ''] = FENCE.exec(line) ?? [];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && !info.trim()) fence = undefined;
    line = '';
  }

  return {
    feed(text) {
      for (const [index, part] of text.split('\n').entries()) {
        if (index > 0) endLine();
        line += part;
      }
    },
    isInside: () =>
      Boolean(fence) ||
      /^( {4}|\t|\s*(>|~~~))/.test(line) ||
      line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '').includes('`'),
  };
}
