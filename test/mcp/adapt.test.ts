import fc from 'fast-check';
import { expect, test } from 'vitest';
import { offeredNames, prefixOf } from '../../src/tools/mcp/names.ts';
import { plainSchema } from '../../src/tools/mcp/schema.ts';

test('any names become distinct ones that every provider accepts', () => {
  const name = fc.string({
    unit: fc.constantFrom('a', '.', '_', ' ', 'é', 'x'.repeat(30)),
    minLength: 1,
    maxLength: 5,
  });
  const property = fc.property(name, fc.uniqueArray(name), (server, tools) => {
    const names = offeredNames(server, tools);
    expect(new Set(names).size).toBe(tools.length);
    for (const each of names) expect(each).toMatch(/^[\w-]{1,64}$/);
    expect(prefixOf(server).split('__').length).toBe(3);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('alternatives at the root are merged, and references written out', () => {
  const form = (kind, field) => ({
    properties: { kind: { const: kind }, [field]: { $ref: '#/$defs/id' } },
    required: ['kind', field],
  });
  expect(plainSchema({ oneOf: [form('a', 'x'), form('b', 'y')], $defs: { id: { type: 'string' } } })).toEqual({
    type: 'object',
    properties: {
      kind: { anyOf: ['a', 'b'].map((kind) => ({ type: 'string', enum: [kind] })) },
      x: { type: 'string' },
      y: { type: 'string' },
    },
    required: ['kind'],
  });
});

test('any schema gives a plain object schema or none', () => {
  const key = fc.constantFrom('type', 'properties', 'items', 'anyOf', 'allOf', 'required', '$ref', 'enum', 'a');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('object', 'array', 'a', '#', '#/properties', null, true, 1),
      tie('schema'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }));
  const property = fc.property(schema, (input) => {
    const plain = plainSchema(input) ?? { type: 'object' };
    expect([plain.type, plain.anyOf, plain.allOf]).toEqual(['object', undefined, undefined]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
