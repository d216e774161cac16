// A provider that dislikes one tool's schema refuses the whole request, so only schemas known to be plain are sent.
import { isObject } from '../../providers/json.ts';

export type Schema = Record<string, unknown>;

const DEEPEST = 16;
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean'];
const COMBINERS = ['anyOf', 'oneOf', 'allOf'];
const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const NUMBERS = /^(min|max)(imum|Length|Items)$/;
const MOST_PARTS = 2000;

class Unfit extends Error {}

function follow(reference: unknown, root: Schema): Schema {
  const [start, ...steps] = typeof reference === 'string' ? reference.split('/') : [];
  const target = steps.reduce<unknown>((node, step) => (isObject(node) ? node[step] : undefined), root);
  if (start !== '#' || !isObject(target)) throw new Unfit();
  return target;
}

const isKept = ([key, value]: [string, unknown]): boolean =>
  (NUMBERS.test(key) && typeof value === 'number') ||
  (key === 'description' && typeof value === 'string') ||
  (key === 'additionalProperties' && value === true) ||
  key === 'default' ||
  key === 'type';

/** Gemini takes an `enum` of strings only, so other choices go into the description. */
function withChoices(schema: Schema, node: Schema): Schema {
  const choices = 'const' in node ? [node.const] : node.enum;
  if (!Array.isArray(choices) || choices.length === 0) return schema;
  const isText = (schema.type ?? 'string') === 'string' && choices.every((choice) => typeof choice === 'string');
  if (isText) return { ...schema, type: 'string', enum: choices };
  return { ...schema, description: `${schema.description ?? ''} One of ${JSON.stringify(choices)}.`.trim() };
}

/** Keeps the keywords that all providers know, with references written out. The server checks the rest. */
function simplify(root: Schema): Schema {
  let parts = 0;
  function visit(node: unknown, depth: number): Schema {
    if (node === true || node === undefined) return {};
    if (!isObject(node) || depth > DEEPEST || ++parts > MOST_PARTS) throw new Unfit();
    const inner = (child: unknown): Schema => visit(child, depth + 1);
    const { $ref, ...own } = node;
    if ($ref) return inner({ ...follow($ref, root), ...own });

    // Gemini takes no list of types.
    if (Array.isArray(node.type)) {
      const { description, ...rest } = node;
      return inner({ description, anyOf: node.type.map((type) => ({ ...rest, type })) });
    }
    if (node.type === 'null') return { type: 'null' };
    if (node.type !== undefined && !TYPES.includes(node.type as string)) throw new Unfit();

    const schema = withChoices(Object.fromEntries(Object.entries(node).filter(isKept)), node);
    if (node.type === 'array') schema.items = inner(node.items);
    if (isObject(node.additionalProperties)) schema.additionalProperties = inner(node.additionalProperties);
    if (isObject(node.properties)) {
      const entries = Object.entries(node.properties);
      if (!entries.every(([name]) => PROPERTY_NAME.test(name))) throw new Unfit();
      schema.properties = Object.fromEntries(entries.map(([name, child]) => [name, inner(child)]));
      const required = [...new Set([node.required].flat())].filter((name) => entries.some(([key]) => key === name));
      if (required.length > 0) schema.required = required;
    }
    for (const key of COMBINERS)
      if (Array.isArray(node[key]) && node[key].length > 0) schema[key] = node[key].map(inner);
    return schema;
  }
  return visit(root, 0);
}

/** The root must be one object, so its alternatives are merged. What only some of them require becomes optional. */
function flatten({ anyOf = [], oneOf = [], allOf = [], ...own }: Schema): Schema {
  const choices = ([anyOf, oneOf].flat() as Schema[]).map(flatten);
  const always = [own, ...(allOf as Schema[]).map(flatten)];
  const requiredBy = (schema: Schema | undefined): string[] => (schema?.required ?? []) as string[];
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of [...always, ...choices].flatMap(({ properties }) => Object.entries(properties ?? {}))) {
    forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
  }
  const properties = [...forms].map(([name, each]) => [
    name,
    each.size > 1 ? { anyOf: [...each.values()] } : [...each.values()][0],
  ]);
  const shared = requiredBy(choices[0]).filter((name) => choices.every((choice) => requiredBy(choice).includes(name)));
  const required = [...new Set([...always.flatMap(requiredBy), ...shared])];
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    ...('additionalProperties' in own && { additionalProperties: own.additionalProperties }),
  };
}

/** Undefined when it cannot be made plain: a loop of references, an unknown type, an odd property name. */
export function plainSchema(schema: Schema): Schema | undefined {
  try {
    return flatten(simplify(schema));
  } catch (error) {
    if (error instanceof Unfit) return undefined;
    throw error;
  }
}
