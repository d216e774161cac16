// GitHub's own description of its API, as a judge of requests and replies.
import { readFileSync } from 'node:fs';
import Ajv from 'ajv';

const { operations, components } = JSON.parse(
  readFileSync(new URL('../../fixtures/github/openapi.json', import.meta.url), 'utf8'),
  // OpenAPI 3.0 allows `nullable` without a type, and Ajv does not.
  (_, value) =>
    value?.nullable && !value.type ? { anyOf: [{ type: 'null' }, { ...value, nullable: undefined }] } : value,
);
const ajv = new Ajv({ strict: false, validateFormats: false, code: { optimize: false } });
const validators = new Map();

const follow = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(2)
        .reduce((at, key) => at[key], components)
    : node;
const schemaOf = (message) => follow(message)?.content?.['application/json']?.schema;

function faultsIn(schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components }));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

export function operationFor(method, path) {
  return operations.find(
    (each) =>
      each.method === method.toLowerCase() && new RegExp(`^${each.path.replace(/\{\w+\}/g, '[^/]+')}$`).test(path),
  );
}

/** Unknown parameters and fields count as faults, though GitHub would ignore them. */
export function faultsInRequest(operation, query, body) {
  const parameters = operation.parameters.map(follow);
  const inQuery = [...query].flatMap(([name, text]) => {
    const { schema } = parameters.find((each) => each.in === 'query' && each.name === name) ?? {};
    return schema ? faultsIn(schema, schema.type === 'integer' ? Number(text) : text) : `unknown parameter ${name}`;
  });
  const schema = schemaOf(operation.requestBody);
  if (!schema) return inQuery;
  const unknown = Object.keys(body).filter((name) => !schema.properties[name]);
  return [...inQuery, ...faultsIn(schema, body), ...unknown.map((name) => `unknown field ${name}`)];
}

/** `value`, with a plain stand-in for each required field that it lacks. */
function filled(node, value) {
  const { type, required = [], properties = {}, items, nullable, anyOf, enum: choices } = follow(node);
  if (Array.isArray(value)) return value.map((each) => filled(items, each));
  if (value === undefined && (nullable || anyOf)) return null;
  if (type !== 'object') return value ?? choices?.[0] ?? { string: '', integer: 1, boolean: false, array: [] }[type];
  const names = new Set([...required, ...Object.keys(value ?? {})]);
  return Object.fromEntries([...names].map((name) => [name, filled(properties[name], value?.[name])]));
}

/** The description leaves out the statuses that every operation has, such as 401. */
export function completeReply(operation, status, facts) {
  const schema = schemaOf(operation.responses[status]) ?? (status >= 400 && components.schemas['basic-error']);
  const reply = filled(schema, facts);
  return { reply, faults: faultsIn(schema, reply) };
}
