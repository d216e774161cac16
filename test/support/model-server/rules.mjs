// Checks that the three protocols share. Each returns the fault in words, or undefined.

const IMAGE_MAGIC = { 'image/png': '\x89PNG', 'image/jpeg': '\xff\xd8\xff', 'image/gif': 'GIF8', 'image/webp': 'RIFF' };

export function firstFault(items, check) {
  for (const [index, item] of items.entries()) {
    const fault = check(item, index);
    if (fault) return fault;
  }
}

export function malformedText({ raw }) {
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (!/\\ud[89a-f]/i.test(raw)) return;
  let fault;
  JSON.parse(raw, (_key, value) => {
    if (typeof value === 'string' && !value.isWellFormed()) fault = 'the body holds a lone surrogate';
    return value;
  });
  return fault;
}

export const hasImage = ({ raw }) => /"type":"(image|image_url|input_image)"/.test(raw);

export const effortOf = (body) => body.reasoning_effort ?? body.reasoning?.effort ?? body.output_config?.effort;
export const capOf = (body) => body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens;

/** Services refuse a field that they do not know. `known` has spaces between the names. */
export function fieldsFault(object, known) {
  const unknown = Object.keys(object).find((field) => !known.split(' ').includes(field));
  return unknown && `property '${unknown}' is unsupported`;
}

export function imageFault(mediaType, data) {
  const magic = IMAGE_MAGIC[mediaType];
  if (!magic) return `unsupported image type ${mediaType}`;
  if (!Buffer.from(data, 'base64').toString('latin1').startsWith(magic)) return `the image is not ${mediaType}`;
}

export function imageUrlFault(url) {
  const [, mediaType, data] = /^data:([^;]+);base64,(.+)$/.exec(url) ?? [];
  return imageFault(mediaType, data);
}

export function toolsFault(tools) {
  return firstFault(tools, ({ name, schema }, index) => {
    if (!/^[\w-]{1,64}$/.test(name)) return `invalid tool name ${name}`;
    if (tools.findIndex((tool) => tool.name === name) < index) return `tool ${name} is defined twice`;
    if (schema?.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf) {
      return `the schema of ${name} must be a plain object schema`;
    }
  });
}

export function parseObject(json) {
  try {
    const value = JSON.parse(json);
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Follows calls and results through a conversation. */
export function createPairing(idPattern) {
  const seen = new Set();
  const open = new Set();
  return {
    call(id, name) {
      if (!idPattern.test(id ?? '')) return `invalid call id ${id}`;
      if (!/^[\w-]{1,64}$/.test(name ?? '')) return `invalid name in call ${id}`;
      if (seen.has(id)) return `call id ${id} is used twice`;
      seen.add(id);
      open.add(id);
    },
    result: (id) => (open.delete(id) ? undefined : `the result for ${id} follows no call`),
    settled: () => (open.size > 0 ? `no result for ${[...open].join(', ')}` : undefined),
  };
}
