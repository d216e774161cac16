import * as v from 'valibot';
import { EFFORTS } from './effort.ts';

const text = v.pipe(v.string(), v.trim(), v.nonEmpty());
const count = v.pipe(v.number(), v.integer(), v.minValue(1));
const dollars = v.pipe(v.number(), v.finite(), v.minValue(0));
const oneOf = <const Names extends string[]>(names: Names) => v.pipe(text, v.toLowerCase(), v.picklist(names));
const url = v.pipe(text, v.regex(/^https?:\/\/./i), v.url());
const hooks = v.optional(
  v.array(v.strictObject({ command: text, match: v.optional(text), outside: v.optional(v.boolean()) })),
  [],
);

export { EFFORTS, type Effort } from './effort.ts';

/** `default` is no level: it leaves the choice to whatever comes next in line. */
const effort = v.pipe(
  oneOf([...EFFORTS, 'default']),
  v.transform((level) => (level === 'default' ? undefined : level)),
);

export const settingsSchema = v.object({
  provider: v.optional(v.pipe(text, v.toLowerCase())),
  model: v.optional(text),
  baseUrl: v.optional(url),
  fallbackModel: v.optional(text),
  rememberModel: v.optional(v.boolean(), false),
  effort: v.optional(effort),
  contextWindow: v.optional(count),
  idleTimeout: v.optional(count),
  price: v.optional(v.strictObject({ input: dollars, output: dollars, cacheRead: v.optional(dollars) })),
  maxSteps: v.optional(count, 200),
  budget: v.optional(v.pipe(dollars, v.gtValue(0))),
  check: v.optional(text),
  updateCheck: v.optional(v.boolean(), true),
  sandbox: v.optional(v.boolean(), true),
  allow: v.optional(v.array(text), []),
  deny: v.optional(v.array(text), []),
  hooks: v.optional(v.strictObject({ beforeTool: hooks, afterEdit: hooks, turnEnd: hooks }), {}),
  worktree: v.optional(v.boolean(), false),
  worktreeSetup: v.optional(text),
  worktreeCopy: v.optional(v.array(text), []),
  searchService: v.optional(oneOf(['exa', 'parallel', 'tavily', 'brave', 'searxng']), 'exa'),
  searchUrl: v.optional(url),
  attention: v.optional(v.boolean(), true),
  notifyAfter: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)), 20),
});

export type Settings = v.InferOutput<typeof settingsSchema>;
export type SettingName = keyof Settings;

type SettingFacts = {
  /** Completes "NAME must be …". */
  expects: string;
  variable?: string;
  /** Cannot run a program, redirect a key or widen permissions, so a project may set it without `trust`. */
  harmless?: true;
};

export const SETTINGS: Record<SettingName, SettingFacts> = {
  provider: { expects: 'the name of a provider', variable: 'DEVSTATION_PROVIDER' },
  model: { expects: 'the name of a model', variable: 'DEVSTATION_MODEL' },
  baseUrl: { expects: 'a URL such as http://localhost:8080/v1', variable: 'DEVSTATION_BASE_URL' },
  fallbackModel: { expects: 'the name of a model, such as gpt-6-luna@openai' },
  rememberModel: { expects: 'true or false' },
  effort: { expects: `one of ${EFFORTS.join(', ')}, default`, harmless: true },
  contextWindow: { expects: 'a whole number of tokens', harmless: true },
  idleTimeout: { expects: 'a whole number of seconds', harmless: true },
  price: { expects: 'dollars per million tokens, such as {"input": 2, "output": 10, "cacheRead": 0.1}' },
  maxSteps: { expects: 'a whole number above 0' },
  budget: { expects: 'a number of dollars above 0' },
  check: { expects: 'a shell command' },
  updateCheck: { expects: 'true or false' },
  sandbox: { expects: 'true or false' },
  allow: { expects: 'a list of rules, such as ["npm install"]' },
  deny: { expects: 'a list of rules, such as ["git push"]', harmless: true },
  hooks: { expects: 'lists of {"command", "match"} under beforeTool, afterEdit or turnEnd' },
  worktree: { expects: 'true or false', harmless: true },
  worktreeSetup: { expects: 'a shell command, such as "npm ci"' },
  worktreeCopy: { expects: 'a list of ignored files or globs, such as [".env", "node_modules"]' },
  searchService: { expects: 'one of exa, parallel, tavily, brave, searxng' },
  searchUrl: { expects: "the URL of the search service's endpoint" },
  attention: { expects: 'true or false', harmless: true },
  notifyAfter: { expects: 'a whole number of seconds', harmless: true },
};
