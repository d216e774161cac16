import type { Entry } from '../../src/command/command.ts';
import { DETACH, TAKES_ID, TURN_FLAGS } from '../../src/command/flags.ts';

export const elsewhere: Entry[] = [
  {
    name: 'status',
    ...TAKES_ID,
    summary: 'Show what a conversation is doing',
    flags: [
      { name: 'follow', short: 'f', summary: 'Follow it live' },
      { name: 'all', short: 'a', summary: 'Every conversation, those that need you first' },
    ],
    load: () => import('../status.ts'),
  },
  {
    name: 'watch',
    ...TAKES_ID,
    summary: 'Report what changed; the exit code says what to do',
    flags: [
      { name: 'cursor', value: 'cursor', summary: 'Only what came after this earlier report' },
      { name: 'window', value: 'seconds', summary: 'Wait at most this long for a change (default 35)' },
      { name: 'interval', value: 'seconds', summary: 'Time between checks (default 3)' },
      { name: 'until-done', summary: 'Wait until the work stops' },
      { name: 'timeout', value: 'seconds', summary: 'With --until-done: give up after this long' },
    ],
    load: () => import('../watch.ts'),
  },
  {
    name: 'events',
    summary: "Stream every conversation's events as JSON Lines",
    flags: [{ name: 'type', value: 'type', repeats: true, summary: 'Only this type; may be repeated' }],
    only: 'shell',
    load: () => import('../events.ts'),
  },
  {
    name: 'answer',
    args: '[id] <yes|no|always>',
    completes: 'conversation',
    summary: 'Settle an approval',
    flags: [
      { name: 'approval', value: 'id', summary: 'Only if this approval is still the open one' },
      { name: 'instead', value: 'text', summary: 'With no: what to do instead' },
      DETACH,
    ],
    midTurn: true,
    load: () => import('../answer.ts'),
  },
  {
    name: 'send',
    args: '[id] <text…>',
    completes: 'conversation',
    summary: 'Steer a conversation, or continue an idle one',
    flags: [DETACH],
    midTurn: true,
    load: () => import('../send.ts'),
  },
  {
    name: 'pause',
    ...TAKES_ID,
    summary: 'Stop before the next step; resume goes on',
    midTurn: true,
    load: () => import('../pause.ts'),
  },
  {
    name: 'pane',
    args: '[list|split|read|send|grid|install] [pane|size] [text…]',
    completes: ['list', 'split', 'read', 'send', 'grid', 'install'],
    summary: 'List, open, read and send to tmux or Zentty panes',
    flags: [
      { name: 'down', summary: 'With split: open it below, not beside' },
      { name: 'lines', value: 'n', summary: 'With read: the last n lines, scrollback included' },
      ...TURN_FLAGS,
    ],
    midTurn: true,
    load: () => import('../pane.ts'),
  },
  {
    name: 'acp',
    summary: 'Serve an editor over the Agent Client Protocol',
    flags: TURN_FLAGS.filter(({ name }) => name !== 'agent'),
    only: 'shell',
    load: () => import('../acp.ts'),
  },
];
