import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDotenv } from '../../src/environments/dotenv.ts';
import { maskFromNowOn } from '../../src/environments/open.ts';
import { looksHarmless, textsToMask } from '../../src/environments/secrecy.ts';
import { variablesFor } from '../../src/environments/variables.ts';
import { childEnvironment, maskSecrets } from '../../src/host/secrets.ts';
import { MASK } from './support.mjs';

test('dotenv files are read as people write them', () => {
  const text = '# note\r\n\r\nexport A = 1 # why\r\nB="two\r\n# lines"\r\n  C=\'a#b $X\'\r\nD=\r\nE=x=y';
  expect(parseDotenv(text, 'f')).toEqual({ A: '1', B: 'two\n# lines', C: 'a#b $X', D: '', E: 'x=y' });
});

test.each([
  ['A=1\nhunter2', 'Line 2 of f is not NAME=value'],
  ['A=hunter2#x', 'has a # in its value'],
  ['A=#hunter2', 'has a # in its value'],
  ['A="hunter2\nB=2', 'never closes'],
])('%j is refused without being quoted', (text, message) => {
  expect(() => parseDotenv(text, 'f')).toThrow(message);
  expect(() => parseDotenv(text, 'f')).not.toThrow('hunter2');
});

test('any values in single quotes come back unchanged', () => {
  const value = fc.string({ unit: fc.constantFrom(...'a #="$\né') });
  const values = fc.dictionary(fc.stringMatching(/^[A-Z]{1,5}$/), value, { noNullPrototype: true });
  const roundTrip = fc.property(values, (given) => {
    const text = Object.entries(given).map(([name, value]) => `${name}='${value}'`);
    expect(parseDotenv(text.join('\n'), 'f')).toEqual(given);
  });
  fc.assert(roundTrip, { seed: 9 });
});

test('only what is plainly harmless is not a secret', () => {
  const plain = [
    'production',
    '3000',
    'true',
    'eu-west-1',
    'en_US.UTF-8',
    'http://localhost:3000',
    '~/tools',
    '20.1.0',
  ];
  const secret = ['hunter2', 'a8f3k2m9', 'postgres://u:p@db/x', 'https://hooks.test/T0/B1', '48151623', 'my-secret'];
  expect([...plain, ...secret].filter((value) => looksHarmless('VALUE', value))).toEqual(plain);
  expect(['DB_PASS', 'apiKey', 'PIN', 'GIT_AUTHOR_NAME'].filter((name) => looksHarmless(name, 'abc'))).toEqual([
    'GIT_AUTHOR_NAME',
  ]);
});

test('secrets are masked in the forms that programs print, once, and cost no variable', () => {
  const pem = '-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END KEY-----';
  maskFromNowOn(
    textsToMask({
      A: 'secret',
      B: 'a"b c&d',
      C: 'db://me:pa55word@host',
      D: pem,
      E: '123',
      F: 'secret-longer',
      G: 'postgres',
    }),
  );
  for (const text of [
    'secret',
    'a\\"b c&d',
    'a%22b%20c%26d',
    'pa55word',
    'MIIEvQIBADANBgkqhkiG9w0B',
    'E=123',
    'secret-longer',
    'c2VjcmV0',
  ])
    expect(maskSecrets(maskSecrets(`<${text}>`))).toBe(`<${MASK}>`);
  expect(maskSecrets('line 123')).toBe('line 123');
  process.env.SOME_PATH = '/usr/lib/postgresql/bin';
  expect(childEnvironment().SOME_PATH).toBe('/usr/lib/postgresql/bin');
});

test('nothing leads a command outside, or an approved git command, to the saved home folder', () => {
  const values = { A: '1', PATH: '~/x:$PATH', BASH_ENV: '~/rc', B: '/saved/y' };
  expect(variablesFor('/saved', values)).toEqual({ A: '1' });
  const profile = { write: true, network: false, git: false };
  expect(variablesFor('/saved', values, profile)).toMatchObject({
    HOME: '/saved',
    BASH_ENV: '/saved/rc',
    PATH: expect.stringMatching(/^\/saved\/x:/),
  });
  const forGit = variablesFor('/saved', values, { ...profile, git: true });
  expect(forGit.PATH?.startsWith(`${process.env.PATH}:`)).toBe(true);
  expect(forGit.GIT_CONFIG_GLOBAL).toMatch(/^\/(?!saved)/);
});
