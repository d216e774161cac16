import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createDraft } from '../../src/providers/draft.ts';
import { createSifter } from '../../src/providers/sifter.ts';
import { nested } from '../limits/capped.mjs';
import { withinSeconds } from '../support/deadline.mjs';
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

const PIECES = [
  ...[TAGGED, CALL, ARGS, '<tool_call>', '</tool_call>', '[TOOL_CALLS]', '<|python_tag|>', 'read[ARGS]'],
  ...['<function=', '<function=read>', '</function>', '<parameter=limit>', '<parameter=path>', '</parameter>'],
  ...['<think>', '</think>', '<th', '```', '~~~', '    ', '{"name":"read"', 'word', '\r\n', ...'`\n <>[]{}"\\😀'],
];

test('any reply is sifted, and the result does not depend on how the stream was split', () => {
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 16, size: 'max' });
  const sizes = fc.integer({ min: 1, max: 20 });
  const property = fc.property(pieces, sizes, fc.constantFrom('end', 'length'), (parts, size, stop) => {
    const text = parts.join('');
    expect(sift(text, size, stop)).toEqual(sift(text, text.length, stop));
  });
  fc.assert(property, { seed: SEED, numRuns: rounds(2000, 300_000) });
});

// At this size, work that grows with the square of the length takes minutes.
test.each(rounds(['\n', '`<tool_call>` ', '<think></think>'], [...PIECES, '<tool_call>{', '<think></think>']))(
  'a model that is stuck on %j neither hangs nor overflows the stack',
  (piece) => {
    const text = piece.repeat(600_000 / piece.length);
    for (const stuck of rounds([text], [text, `<tool_call>{${text}`])) {
      withinSeconds(30, () => expect(sift(stuck, 4)).toEqual(sift(stuck, stuck.length)));
    }
  },
);

test('a call nested without end is one that cannot run', () => {
  const [call] = sift(`<tool_call>{"name":"read","arguments":{"a":${nested(50_000)}}}</tool_call>`, 999).calls;
  expect(() => JSON.parse(call)).toThrow();
});
