import { UserError } from '../../host/errors.ts';
import { oneLine, splitFrontmatter, switchOf, valuesOf } from '../knowledge/frontmatter.ts';

const LONGEST_DESCRIPTION = 1536;
const MOST_ARGUMENTS = 100;
const HONOURED = [
  'description',
  'when-to-use',
  'argument-hint',
  'arguments',
  'allowed-tools',
  'disable-model-invocation',
  'user-invocable',
];
/** These say something about the skill and ask for nothing. */
const DESCRIPTIVE = ['name', 'license', 'compatibility', 'metadata', 'version', 'author', 'homepage', 'origin', 'tags'];
const TOOL_OR_COMMENT = / #.*|[\w*-]+(?:\((?:[^()]|\([^()]*\))*\))?/g;
/** The policy would take any other name, such as `Task`, for a program. */
const GATED_TOOL = /^(?:(?:bash|shell|read|grep|glob|search|edit|multiedit|write|webfetch|web)(?:\(|$)|mcp__)/i;

/** What a skill's file says. */
export type Definition = {
  description: string;
  argumentHint: string;
  argumentNames: string[];
  /** Allow rules for the turn in which the user runs it. */
  allowedTools: string[];
  forUser: boolean;
  forModel: boolean;
  ignoredFields: string[];
  body: string;
};

/** A folder's or a file's name as the name of a command. */
export const skillName = (name: string): string => name.toLowerCase().replace(/[\s.]+/g, '-');

/** The first line of prose, or else the title. */
function firstWords(body: string): string {
  const lines = body.slice(0, 4000).split('\n');
  const prose = lines.find((line) => /^[^\s#`<!|-]/.test(line));
  return oneLine(prose ?? lines[0]?.replace(/^#+/, '') ?? '');
}

/** The message of what it throws is a cause. */
export async function parseSkill(text: string): Promise<Definition> {
  const { fields, body } = splitFrontmatter(text);
  const words = async (field: string): Promise<string> => (await valuesOf(fields.get(field))).join(' ');
  const described = `${await words('description')} ${await words('when-to-use')}`.trim();
  if (!body && !described) throw new UserError('skill', 'it is empty.');
  const tools = (await words('allowed-tools')).match(TOOL_OR_COMMENT) ?? [];
  return {
    description: (described || firstWords(body)).slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    // `[file] [line]` is a hint, not a list.
    argumentHint: oneLine(fields.get('argument-hint') ?? '').replace(/^(["'])(.*)\1$/, '$2'),
    argumentNames: (await words('arguments')).match(/[A-Za-z_][\w-]{0,63}/g)?.slice(0, MOST_ARGUMENTS) ?? [],
    allowedTools: tools.filter((tool) => GATED_TOOL.test(tool)),
    forUser: switchOf(fields.get('user-invocable')) ?? true,
    forModel: !switchOf(fields.get('disable-model-invocation')),
    ignoredFields: [...fields.keys()].filter((field) => !HONOURED.includes(field) && !DESCRIPTIVE.includes(field)),
    body: body || described,
  };
}
