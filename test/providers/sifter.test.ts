import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createDraft } from '../../src/providers/draft.ts';
import { createSifter } from '../../src/providers/sifter.ts';
import { PATIENT, rounds, SEED } from '../support/seeded.mjs';

vi.setConfig({ testTimeout: PATIENT.timeout });

const TOOLS = [
  {
    name: 'read',
    description: '',
    parameters: { properties: { path: { type: 'string' }, limit: { type: 'integer' } } },
  },
];
const ARGS = '{"path":"</tool_call>","limit":5}';
const CALL = `{"name":"read","arguments":${ARGS}}`;
const TAGGED = `<tool_call>${CALL}</tool_call>`;

function sift(text, size, stop = 'end') {
  const draft = createDraft(() => {});
  const sifter = createSifter(draft, TOOLS);
  for (let at = 0; at < text.length; at += size) sifter.push(text.slice(at, at + size));
  draft.stop = stop;
  sifter.finish();
  return { text: draft.text, reasoning: draft.reasoning, calls: draft.calls.map((call) => call.arguments) };
}

test.each([
  TAGGED,
  `<tool_call>\n${CALL}`,
  '<tool_call>\n<function=read>\n<parameter=path>\n</tool_call>\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>',
  `<function=read>${ARGS}</function>`,
  `[TOOL_CALLS][${CALL}]`,
  `[TOOL_CALLS]read[ARGS]${ARGS}`,
  `<|python_tag|>{"name":"read","parameters":${ARGS}}`,
  CALL,
])('finds the call in %j and shows none of it', (text) => {
  for (const size of [1, 7, 999]) {
    expect(sift(`<think>\nHm</think>\n\n${text}`, size)).toEqual({ text: '', reasoning: 'Hm', calls: [ARGS] });
  }
});

test.each([
  `\`\`\`\n${TAGGED}\n\`\`\``,
  `\`\`\`json\n${CALL}\n\`\`\``,
  `1. ~~~xml\n   ${TAGGED}`,
  `\`\`\`\`\n\`\`\`\n${TAGGED}\n\`\`\`\n\`\`\`\``,
  `Write \`${TAGGED}\` to call.`,
  `It says:\n> ${TAGGED}`,
  'The <tool_call> tag, a <think> tag and a[0] < b.',
  '{"name":"my-package","arguments":{}}',
])('leaves %j as text', (text) => {
  for (const size of [1, 999]) expect(sift(text, size)).toEqual({ text, reasoning: '', calls: [] });
});

test('a written call that was cut off has arguments that cannot parse', () => {
  const { calls } = sift('<tool_call>{"name":"read","arguments":{"path":"a"}', 4, 'length');
  expect(calls).toHaveLength(1);
  expect(() => JSON.parse(calls[0])).toThrow();
});

test('the result does not depend on how the stream was split', () => {
  const piece = fc.constantFrom(
    TAGGED,
    CALL,
    '```',
    '`',
    '\n',
    'word',
    '<',
    '[',
    '<tool_call>',
    '<function=',
    '</think>',
  );
  const property = fc.property(fc.array(piece), fc.integer({ min: 1, max: 9 }), (pieces, size) => {
    const text = pieces.join('');
    expect(sift(text, size)).toEqual(sift(text, 9999));
  });
  fc.assert(property, { seed: SEED, numRuns: rounds(500, 100_000) });
});
