import { expect, test } from 'vitest';
import { judge } from '../../src/policy/judge.ts';

const context = {
  mode: 'normal' as const,
  root: '/project',
  home: '/home/me',
  savedHome: '/home/me/.devstation/environments/ci/home',
  personalFolder: '/home/me/.devstation',
  sandboxed: true,
  allow: [],
  deny: [],
  readable: [],
  gitConfigTrusted: true,
  realPath: (path: string) => path,
  exists: () => true,
  lacksBash: false,
};

test.each([
  ['echo x > ~/.bashrc; cat ~/.config/x/config.json', false, 'allow workspace'],
  ['npm install -g pnpm', false, 'ask gated network'],
  ['rm -rf ~', false, 'ask critical'],
  ['cat ~/../credentials.json', false, 'ask critical'],
  ['cat /home/me/.ssh/config', false, 'ask critical outside'],
  ['cat ~/.ssh/config', true, 'ask critical outside'],
  ['cat ~/.ssh/config; docker ps', false, 'ask critical outside'],
  ['npm install -g pnpm', true, 'ask gated outside'],
  ['devstation env show ci', false, 'ask critical outside'],
  ['devstation -C . sandbox exec -- id', false, 'ask critical outside'],
  ['devstation run --env=ci go', false, 'ask critical outside'],
  ['devstation --env ci run go', false, 'ask critical outside'],
])('%s (outside: %s) is judged %s', (command, outside, expected) => {
  const { decision, risk, needs } = judge([{ kind: 'command', command, cwd: '/project', outside }], context);
  expect([decision, risk, ...needs].join(' ')).toBe(expected);
});
