// The forms in which open models write a call as text, when their server does not parse it for them.
import type { ToolSpec } from '../journal/messages.ts';
import { parseJson } from './json.ts';

export const CALL_MARKERS = ['<tool_call>', '<function=', '[TOOL_CALLS]', '<|python_tag|>'];

type WrittenCall = { name: string; arguments: string };
/** `rest` is the text after the calls. */
export type Parsed = { calls: WrittenCall[]; rest: string };

/** Reads what starts at a marker. Undefined when it is no call after all. `wasCut`: the output limit ended the text. */
export function parseMarkedCall(text: string, tools: ToolSpec[], wasCut: boolean): Parsed | undefined {
  const body = text.replace(/^(<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)\s*/, '');
  const parsed = parseFunctionTag(body, tools) ?? parseJsonCalls(body) ?? parseNamedJson(body);
  if (parsed) return { ...parsed, rest: parsed.rest.replace(/^\s*<\/tool_call>/, '') };
  return parseBrokenCall(body, wasCut);
}

/** A reply that is nothing but calls in JSON, to tools on offer. */
export function parseBareCalls(text: string, tools: ToolSpec[]): WrittenCall[] | undefined {
  const calls: WrittenCall[] = [];
  for (let rest = text.trim(); rest; ) {
    const parsed = parseJsonCalls(rest);
    if (!parsed?.calls.every((call) => tools.some(({ name }) => name === call.name))) return undefined;
    calls.push(...parsed.calls);
    rest = parsed.rest.replace(/^[\s;]+/, '');
  }
  return calls;
}

/** The bracketed value that the text starts with, if its brackets close. */
function leadingJson(text: string): string | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if ('[{'.includes(character)) depth++;
    else if (']}'.includes(character) && --depth === 0) return text.slice(0, at + 1);
  }
  return undefined;
}

/** `{"name": …, "arguments": …}`, or a list of them. */
function parseJsonCalls(text: string): Parsed | undefined {
  const json = leadingJson(text);
  const value = json && parseJson(json);
  if (!json || !value) return undefined;
  const calls: WrittenCall[] = [];
  for (const entry of [value].flat() as (Record<string, unknown> | null)[]) {
    const args = entry?.arguments ?? entry?.parameters;
    if (typeof entry?.name !== 'string' || !args) return undefined;
    calls.push({ name: entry.name, arguments: typeof args === 'string' ? args : JSON.stringify(args) });
  }
  return calls.length > 0 ? { calls, rest: text.slice(json.length) } : undefined;
}

/** `name[ARGS]{…}`, or `<function=name>{…}</function>`. */
function parseNamedJson(text: string): Parsed | undefined {
  const [head = '', tagged, plain] = /^(?:<function=([\w.-]+)>|([\w.-]+)\[ARGS\])\s*/.exec(text) ?? [];
  const name = tagged ?? plain;
  const json = leadingJson(text.slice(head.length));
  if (!name || !json) return undefined;
  const rest = text.slice(head.length + json.length).replace(/^\s*<\/function>/, '');
  return { calls: [{ name, arguments: json }], rest };
}

/** `<function=name><parameter=key>value</parameter></function>`, where only the schema tells text from numbers. */
function parseFunctionTag(text: string, tools: ToolSpec[]): Parsed | undefined {
  const [head, name] = /^<function=([\w.-]+)>/.exec(text) ?? [];
  if (!head || !name) return undefined;
  const schemas = tools.find((tool) => tool.name === name)?.parameters.properties as Record<string, { type?: string }>;
  const parameter = /\s*<parameter=([\w.-]+)>\n?(.*?)\n?<\/parameter>(?=\s*<(?:parameter=|\/function>))/gsy;
  const args: [string, unknown][] = [];
  let rest = text.slice(head.length);
  for (const [whole, key = '', value = ''] of rest.matchAll(parameter)) {
    const isText = (schemas?.[key]?.type ?? 'string') === 'string';
    args.push([
      key,
      isText ? value : (parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase())) ?? value),
    ]);
    rest = rest.slice(whole.length);
  }
  const [closing] = /^\s*<\/function>/.exec(rest) ?? [];
  if (!closing) return undefined;
  return { calls: [{ name, arguments: JSON.stringify(Object.fromEntries(args)) }], rest: rest.slice(closing.length) };
}

/** A call that is cut off or malformed keeps arguments that cannot parse, so it never runs and the model is told. */
function parseBrokenCall(text: string, wasCut: boolean): Parsed | undefined {
  const name = /^(?:\[?\s*\{\s*"name":\s*"|<function=|(?=[\w.-]+\[ARGS\]))([\w.-]+)/.exec(text)?.[1];
  const closing = /<\/tool_call>/.exec(text);
  if (!name || !(closing || wasCut)) return undefined;
  const end = closing ? closing.index + closing[0].length : text.length;
  return { calls: [{ name, arguments: `<tool_call>${text.slice(0, end)}` }], rest: text.slice(end) };
}
