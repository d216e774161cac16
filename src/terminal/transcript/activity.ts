import type { AgentEvent } from '../../journal/events.ts';
import { formatDuration } from '../format.ts';
import { inertLine } from '../inert.ts';
import { style } from '../style.ts';
import { truncate, widthOf, wrap } from '../width.ts';
import { INDENT, type Look } from './look.ts';
import { callTitle, OUTPUT_KEPT, outputTail } from './tools.ts';

type RunningCall = { tool: string; subject: string; since: number; output: string };

/** What is going on right now, for the lines that are redrawn. */
type Activity = {
  /** When the turn began; undefined between turns. */
  since?: number;
  /** The time of the latest stored event. */
  latest: number;
  phase:
    | { kind: 'working' | 'approval' }
    | { kind: 'thinking'; latest: string }
    | { kind: 'calling'; tool: string }
    | { kind: 'retrying'; at: number };
  calls: Map<string, RunningCall>;
};

export const SPINNER_MS = 100;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const LIVE_OUTPUT_LINES = 5;
const THOUGHT_KEPT = 2000;

export const createActivity = (): Activity => ({ latest: 0, phase: { kind: 'working' }, calls: new Map() });

function nextPhase(phase: Activity['phase'], event: AgentEvent): Activity['phase'] {
  switch (event.type) {
    case 'reasoning.delta': {
      const before = phase.kind === 'thinking' && phase.latest.length < THOUGHT_KEPT ? phase.latest : '';
      return { kind: 'thinking', latest: before + event.text.slice(-THOUGHT_KEPT) };
    }
    case 'call.started':
      return { kind: 'calling', tool: event.tool };
    case 'request.retry':
      return { kind: 'retrying', at: Date.parse(event.ts) + event.waitMs };
    case 'approval.requested':
      return { kind: 'approval' };
    case 'turn.started':
    case 'request.started':
    case 'text.delta':
    case 'assistant.message':
    case 'approval.answered':
      return { kind: 'working' };
    default:
      return phase;
  }
}

export function track(activity: Activity, event: AgentEvent): void {
  const { calls } = activity;
  activity.phase = nextPhase(activity.phase, event);
  if ('ts' in event) activity.latest = Date.parse(event.ts);
  const start = (id: string, tool: string, subject: string): unknown =>
    calls.set(id, { tool, subject, since: activity.latest, output: '' });
  if (event.type === 'turn.started') activity.since = activity.latest;
  else if (event.type === 'tool.started') start(event.callId, event.tool, event.subject);
  else if (event.type === 'check.started') start('check', 'check', event.command);
  else if (event.type === 'tool.finished') calls.delete(event.callId);
  else if (event.type === 'check.finished') calls.delete('check');
  else if (event.type === 'user.command') calls.delete('user');
  else if (event.type === 'tool.output') {
    const call = calls.get(event.callId);
    if (call) call.output = (call.output + event.text).slice(-OUTPUT_KEPT);
  }
}

function labelOf(phase: Activity['phase'], now: number): string {
  if (phase.kind === 'retrying' && phase.at > now) return `Retrying in ${Math.ceil((phase.at - now) / 1000)}s`;
  if (phase.kind === 'calling') return `Preparing ${inertLine(phase.tool)}`;
  if (phase.kind === 'approval') return 'Waiting for approval';
  return phase.kind === 'thinking' ? 'Thinking' : 'Working';
}

function spinning(label: string, since: number, now: number, { columns, marks }: Look): string {
  const mark = style.cyan(SPINNER[Math.floor(now / SPINNER_MS) % SPINNER.length]);
  const seconds = Math.floor((now - since) / 1000);
  const time = seconds > 0 ? marks.separator + style.dim(formatDuration(seconds * 1000)) : '';
  return `${mark} ${truncate(label, columns - 2 - widthOf(time))}${time}`;
}

export function activityLines({ since, phase, calls }: Activity, now: number, look: Look): string[] {
  if (calls.size > 0) {
    return [...calls.values()].flatMap(({ tool, subject, since, output }) => [
      spinning(callTitle({ tool, subject: inertLine(subject.slice(0, look.columns * 2)) }), since, now, look),
      ...outputTail(output, LIVE_OUTPUT_LINES, look),
    ]);
  }
  if (since === undefined) return [];
  // A countdown needs no second clock beside it.
  const status = spinning(style.dim(labelOf(phase, now)), phase.kind === 'retrying' ? now : since, now, look);
  if (phase.kind !== 'thinking') return [status];
  const latest = wrap(inertLine(phase.latest).replaceAll('**', ''), look.columns - INDENT.length).at(-1);
  return [status, INDENT + style.dim(style.italic(latest))];
}
