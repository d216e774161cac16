// Rewrites a JSON Schema into the subset that the library makes grammars from. There every property is required,
// and whatever it does not understand can only be null.
import type { Schema } from './library.ts';

/** Each one doubles the grammar. */
const MOST_OPTIONAL = 4;
const DEEPEST = 8;
const SCALARS = ['string', 'number', 'integer', 'boolean', 'null'];

const ANY_OBJECT = { type: 'object', additionalProperties: true };
const ANYTHING = { oneOf: [{ type: ['string', 'number', 'boolean', 'null'] }, { type: 'array' }, ANY_OBJECT] };

export function grammarSchema(root: Schema): Schema {
  function rewrite(schema: Schema | undefined, depth: number): Schema {
    if (!schema || depth > DEEPEST) return ANYTHING;
    const inner = (each?: Schema): Schema => rewrite(each, depth + 1);
    const { type, $ref, items } = schema;
    const alternatives = schema.anyOf ?? schema.oneOf;
    const values = schema.const === undefined ? schema.enum : [schema.const];
    if (typeof $ref === 'string') return inner(referredTo($ref, root));
    if (Array.isArray(values) && values.every((value) => value === null || typeof value !== 'object')) {
      return { enum: values };
    }
    if (type === 'object' || schema.properties) return objectSchema(schema, inner);
    if (Array.isArray(alternatives)) return { oneOf: alternatives.map(inner) };
    if (Array.isArray(type)) return { oneOf: type.map((each) => inner({ ...schema, type: each })) };
    if (type === 'array') return { type, items: inner(items as Schema) };
    return SCALARS.includes(type as string) ? { type } : ANYTHING;
  }
  return rewrite(root, 0);
}

const referredTo = (pointer: string, root: Schema): Schema | undefined =>
  pointer
    .split('/')
    .slice(1)
    .reduce<Schema | undefined>((schema, key) => schema?.[key] as Schema | undefined, root);

/** One alternative for each choice of optional properties. With too many for that, the model may leave them null. */
function objectSchema(schema: Schema, rewrite: (schema: Schema) => Schema): Schema {
  if (!schema.properties) return ANY_OBJECT;
  const required = Array.isArray(schema.required) ? schema.required : [];
  const properties = Object.entries(schema.properties as Record<string, Schema>);
  const isWide = properties.filter(([name]) => !required.includes(name)).length > MOST_OPTIONAL;
  let shapes: Schema[] = [{}];
  for (const [name, property] of properties) {
    const isOptional = !required.includes(name);
    const value = isOptional && isWide ? { oneOf: [rewrite(property), { type: 'null' }] } : rewrite(property);
    const extended = shapes.map((shape) => ({ ...shape, [name]: value }));
    shapes = isOptional && !isWide ? [...shapes, ...extended] : extended;
  }
  return { oneOf: shapes.map((shape) => ({ type: 'object', properties: shape })) };
}

/** Takes out the nulls that stand for optional arguments left out. */
export function withoutPlaceholders(args: unknown, { required }: Schema): unknown {
  const isKept = ([name, value]: [string, unknown]): boolean =>
    value !== null || (Array.isArray(required) && required.includes(name));
  return Object.fromEntries(Object.entries(args ?? {}).filter(isKept));
}
