// One server's entry in an mcp.json, as other assistants write it too.
import * as v from 'valibot';
import { UserError } from '../host/errors.ts';

const text = v.pipe(v.string(), v.trim(), v.nonEmpty());
const scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
const pairs = v.optional(v.record(v.string(), scalar), {});
const seconds = v.optional(v.pipe(scalar, v.transform(Number), v.number(), v.gtValue(0), v.maxValue(86_400)));
const common = { startupTimeoutSeconds: seconds, toolTimeoutSeconds: seconds };

const local = v.object({
  ...common,
  type: v.optional(v.pipe(text, v.toLowerCase(), v.literal('stdio'))),
  command: text,
  args: v.optional(v.array(scalar), []),
  env: pairs,
  cwd: v.optional(text),
});
const remote = v.object({
  ...common,
  type: v.optional(v.pipe(text, v.toLowerCase(), v.picklist(['http', 'streamable-http', 'streamablehttp', 'sse']))),
  url: text,
  headers: pairs,
  oauth: v.optional(
    v.object({
      clientId: v.optional(text),
      clientSecret: v.optional(text),
      callbackPort: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535))),
    }),
  ),
});

export type LocalServer = v.InferOutput<typeof local>;
export type RemoteServer = v.InferOutput<typeof remote>;
export type Definition = LocalServer | RemoteServer;

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]{0,2000}))?\}/g;

export function parseDefinition(written: unknown): Definition {
  // Tools in Python and Go write a field that is not set as null.
  const entry = Object.fromEntries(Object.entries(written ?? {}).filter(([, value]) => value !== null));
  if (!('url' in entry || 'command' in entry)) {
    throw new UserError('mcp', 'its entry needs a "command" or a "url"');
  }
  const { success, output, issues } = v.safeParse('command' in entry ? local : remote, entry);
  if (success) return output;
  const [issue] = issues;
  throw new UserError('mcp', `"${v.getDotPath(issue)}" must be ${issue.expected ?? issue.type}`);
}

/** Fills in `${NAME}` and `${NAME:-default}`. One that is not set stays as written. */
export function expand(written: Definition, env: NodeJS.ProcessEnv): { definition: Definition; unset: string[] } {
  const unset = new Set<string>();
  const fill = (whole: string, name: string, fallback?: string): string => {
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (fallback !== undefined) return value || fallback;
    if (value === undefined) unset.add(name);
    return value ?? whole;
  };
  const definition = JSON.parse(JSON.stringify(written), (_key, value) =>
    typeof value === 'string' ? value.replace(VARIABLE, fill) : value,
  );
  return { definition, unset: [...unset] };
}

export const variablesOf = (written: Definition): string[] => [
  ...new Set([...JSON.stringify(written).matchAll(VARIABLE)].map(([, name = '']) => name)),
];

/** The command line or the URL. */
export function targetOf(definition: Definition): string {
  if ('url' in definition) return definition.url;
  const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));
  return [definition.command, ...definition.args].map(quoted).join(' ');
}
