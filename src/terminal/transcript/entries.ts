import type { Turn } from '../../journal/conversation.ts';
import type { JournalEvent } from '../../journal/events.ts';
import { formatDuration, plural } from '../format.ts';
import { inert, inertLine, inertOutput } from '../inert.ts';
import { receiptParts } from '../receipt.ts';
import { style } from '../style.ts';
import { glimpse, type Look, marked } from './look.ts';

type Event<Type> = Extract<JournalEvent, { type: Type }>;

const USER = { lines: 12, characters: 2000 };
const USER_OUTPUT_LINES = 200;
export const THOUGHT_SHOWN = 400;

export const noticeLines = (text: string, look: Look): string[] => marked('', style.dim(inert(text)), look);

/** A long paste is folded. */
export function userLines({ text, images = [] }: Event<'user.message'>, look: Look): string[] {
  const whole = inert(text).trimEnd();
  const lines = whole.split('\n');
  const start = lines.slice(0, USER.lines).join('\n').slice(0, USER.characters).toWellFormed();
  const more = lines.length - start.split('\n').length;
  const notes = [
    start.length < whole.length && (more > 0 ? `… ${plural(more, 'more line')}` : '…'),
    images.length > 0 && `(${plural(images.length, 'image')})`,
  ].filter(Boolean);
  return marked(look.marks.user, style.bold(start) + (notes.length > 0 ? style.dim(` ${notes.join(' ')}`) : ''), look);
}

/** The user asked for this output, so far more of it is shown than of the model's commands, and none is cut short. */
export function userCommandLines({ command, exitCode, output }: Event<'user.command'>, look: Look): string[] {
  const lines = output.trim() ? inertOutput(output).trimEnd().split('\n') : [];
  const earlier = lines.length - USER_OUTPUT_LINES;
  return [
    ...marked(look.marks.user, style.bold(`!${inert(command)}`), look),
    ...(earlier > 0 ? [style.dim(`… ${plural(earlier, 'earlier line')}`)] : []),
    ...lines.slice(-USER_OUTPUT_LINES),
    ...(exitCode === 0 ? [] : marked(look.marks.failed, exitCode === null ? 'stopped' : `exit ${exitCode}`, look)),
  ];
}

export function historyLines(event: Event<'output.hidden' | `history.${string}`>, look: Look): string[] {
  const words = {
    'output.hidden': 'Old tool output was set aside to make room. `export` still has it.',
    'history.compacted': 'Earlier messages were summarised to make room. `export` still has them all.',
    'history.rewound': `The conversation went back to before turn ${'turn' in event && event.turn}.`,
    'history.restored': 'The conversation was restored.',
  };
  return noticeLines(words[event.type], look);
}

/** Only how the reasoning begins. */
export function thoughtLines(reasoning: string, look: Look): string[] {
  const [first = ''] = reasoning.slice(0, THOUGHT_SHOWN).trim().split('\n');
  const thought = inertLine(first).replaceAll('**', '');
  return thought ? [style.dim(style.italic(glimpse(look.marks.thought + thought, look)))] : [];
}

export function retryLines(event: Event<'request.retry'>, startsOver: boolean, look: Look): string[] {
  const reason = inertLine(event.reason).replace(/\.?$/, '.');
  const plan = `Retry ${event.attempt} in ${formatDuration(event.waitMs)}${startsOver ? '; the reply starts over' : ''}.`;
  return marked(look.marks.attention, `${reason} ${style.dim(plan)}`, look);
}

export function stopLines({ stop }: Event<'assistant.message'>, look: Look): string[] {
  if (stop === 'length') return noticeLines('The reply was cut off at the output limit.', look);
  return stop === 'refusal' ? noticeLines('The model declined to go on.', look) : [];
}

export function endLines({ outcome, error }: Event<'turn.ended'>, look: Look): string[] {
  if (outcome === 'done') return [];
  if (outcome === 'interrupted') return noticeLines(error?.message ?? 'Interrupted.', look);
  const failed = outcome === 'error' || outcome === 'auth' || outcome === 'check-failed';
  const message = inert(error?.message ?? `Stopped: ${outcome.replace('-', ' ')}.`);
  return marked(failed ? look.marks.error : look.marks.attention, message, look);
}

export function receiptLines(turn: Turn, endedAt: string, look: Look): string[] {
  const parts = receiptParts(turn, endedAt);
  return parts.length > 0 ? marked('', parts.join(look.marks.separator), look) : [];
}
