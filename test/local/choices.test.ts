import { resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { proposeLocalModel } from '../../src/providers/local/choices.ts';
import { pickModel, sourceOf } from '../../src/providers/local/source.ts';
import { grammarSchema } from '../../src/providers/local/worker/grammar.ts';

const computer = vi.hoisted(() => ({ gibibytes: 0 }));
vi.mock('../../src/providers/local/machine.ts', () => ({ memoryBytes: () => computer.gibibytes * 2 ** 30 }));

test.each([
  [4, undefined],
  [6, 'qwen3.5-2b'],
  [7.6, 'qwen3.5-4b'],
  [16, 'qwen3.5-9b'],
  [32, 'qwen3.5-9b'],
  [48, 'qwen3.6-35b-a3b'],
])('%d GiB of memory gets %s', (gibibytes, name) => {
  computer.gibibytes = gibibytes;
  expect(proposeLocalModel()?.name).toBe(name);
});

test.each([
  ['Qwen3.5-4B', { repo: 'unsloth/Qwen3.5-4B-GGUF', wanted: 'Q4_K_M' }],
  ['hf:a/b:q8_0', { repo: 'a/b', wanted: 'q8_0' }],
  ['hf.co/a/b', { repo: 'a/b', wanted: undefined }],
  ['https://huggingface.co/a/b/resolve/main/c/d.gguf?download=true', { repo: 'a/b', wanted: 'c/d.gguf' }],
  ['models/My Model.GGUF', { path: resolve('models/My Model.GGUF') }],
  ['../blobs/sha256-1f', { path: resolve('../blobs/sha256-1f') }],
])('reads the name %s', (name, source) => expect(sourceOf(name)).toMatchObject(source));

test('picks the exact quantisation, and never half of a split model', () => {
  const paths = ['m-UD-Q4_K_M.gguf', 'm-Q4_K_M.gguf', 'm-IQ4_XS.gguf', 'm-Q8_0-00001-of-00002.gguf'];
  const picked = [undefined, 'ud-q4_k_m', 'Q4_XS', 'Q8_0'].map((wanted) => pickModel(paths, wanted));
  expect(picked).toEqual(['m-Q4_K_M.gguf', 'm-UD-Q4_K_M.gguf', undefined, undefined]);
});

test('optional arguments stay optional in the grammar, which stays small', () => {
  const text = { type: 'string' };
  const shapes = (names) => {
    const properties = Object.fromEntries([...names].map((name) => [name, text]));
    return grammarSchema({ type: 'object', properties, required: ['a'] }).oneOf.map((shape) => shape.properties);
  };
  expect(shapes('abc').map((shape) => Object.keys(shape).join(''))).toEqual(['a', 'ab', 'ac', 'abc']);
  expect(shapes('abcdefgh')).toMatchObject([{ a: text, h: { oneOf: [text, { type: 'null' }] } }]);
  const tree = { type: 'object', properties: { left: { $ref: '#' }, right: { $ref: '#' } } };
  expect(JSON.stringify(grammarSchema(tree)).length).toBeLessThan(500_000);
});
