import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { grantTrust, isTrusted, type TrustItem } from '../src/host/trust.ts';
import { revealed } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { loadMcpConfig } from '../src/workspace/mcp-config.ts';
import { trustItems } from '../src/workspace/trust-items.ts';

/** Whole and on one line each, so that a project can neither hide a part nor fake a heading. */
const shown = (text: string): string => revealed(text).replaceAll('\n', '␊');

function describe(items: TrustItem[], verb: string): string {
  const block = ({ source, allows }: TrustItem): string =>
    [`${style.bold(shown(source))} ${style.dim(verb)}`, ...allows.map((line) => `  ${shown(line)}`)].join('\n');
  return items.map(block).join('\n\n');
}

/** What cannot be read cannot be trusted, and must not pass for a project with nothing to trust. */
async function unreadableIn({ workspace }: CommandContext): Promise<{ source: string; error: string }[]> {
  const { skipped } = await loadMcpConfig(workspace);
  return skipped
    .filter(({ file, state }) => file.isProject && state === 'invalid')
    .map(({ name, file: { source }, error = '' }) => ({
      source,
      error: name === source ? error : `${name}: ${error}`,
    }));
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, flags, session } = context;
  const items = await trustItems(workspace);
  const waiting: TrustItem[] = [];
  for (const item of items) if (!(await isTrusted(workspace, item))) waiting.push(item);

  const unreadable = await unreadableIn(context);
  const problems = unreadable.map(({ error }) => `${style.yellow('Skipped:')} ${shown(error)}`).join('\n');

  const result = (granted: boolean, ...paragraphs: (string | false | undefined)[]): CommandResult => ({
    data: [
      ...items.map((item) => ({
        source: item.source,
        allows: item.allows,
        trusted: granted || !waiting.includes(item),
      })),
      ...unreadable.map((entry) => ({ ...entry, allows: [], trusted: false })),
    ],
    text: () => [problems, ...paragraphs].filter(Boolean).join('\n\n'),
  });
  if (items.length === 0) return result(true, `Nothing ${problems ? 'else ' : ''}in this project needs trust.`);
  if (waiting.length === 0) return result(true, describe(items, 'is trusted to'), 'Nothing new needs trust.');

  const question = waiting.length === 1 ? 'Trust it?' : 'Trust all of this?';
  if (!(await confirmAction(context, `${describe(waiting, 'would')}\n`, question))) {
    return result(false, 'Not trusted, so none of it takes effect.');
  }
  // What was shown is what is trusted, even if the files changed while the question was open.
  for (const item of waiting) await grantTrust(workspace, item);
  return result(
    true,
    Boolean(flags.yes) && describe(waiting, 'may now'),
    `Trusted until it changes.${session ? ' Settings apply from the next conversation (/new).' : ''}`,
  );
}
