import { expect, test } from 'vitest';
import { judgeCommand, MODES, ROOT, readTable } from './support.mjs';

const WORDS = { allow: 'runs', ask: 'asks', refuse: 'refused' };

function row(command) {
  const cells = (sandboxed) =>
    MODES.map((mode) => WORDS[judgeCommand(command, { mode, sandboxed }).decision]).join(' ');
  return `${cells(true)} | ${cells(false)} | ${judgeCommand(command).needs.join(' ') || '-'}`;
}

test.each(readTable())('$command', ({ command, expected }) => {
  expect(row(command), judgeCommand(command, { sandboxed: false }).reason).toBe(expected);
});

test('typing into a pane from outside the sandbox asks in auto mode, whatever is allowed', () => {
  const verdict = judgeCommand('tmux send-keys y', { mode: 'auto', outside: true, allow: ['outside(tmux *)'] });
  expect(verdict).toMatchObject({ decision: 'ask', risk: 'critical' });
});

test.each(['git clean -fd', 'git checkout .', 'rm -fr .', `rm -fr ${ROOT}`])(
  '%s is critical in any wrapping',
  (loss) => {
    for (const command of [loss, `true && ${loss}`, `sh -c '${loss}'`, `sh -c 'ls && ${loss}'`]) {
      expect(judgeCommand(command, { mode: 'auto', allow: ['Bash'] })).toMatchObject({
        decision: 'ask',
        risk: 'critical',
      });
    }
  },
);

test.each(['echo x > ~/.devstation/control/a', 'node a.js ~/.devstation/control', 'cp a ~/.devstation/terms/'])(
  'with no sandbox, %s is critical',
  (command) => expect(judgeCommand(command, { mode: 'auto', sandboxed: false }).risk).toBe('critical'),
);
