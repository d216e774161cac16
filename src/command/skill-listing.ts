import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { createGuard, shownPath } from '../workspace/knowledge/guard.ts';
import { findSkills, type Skill } from '../workspace/skills/find.ts';
import { waitsForTrust } from '../workspace/skills/permissions.ts';
import type { CommandContext, CommandResult } from './command.ts';
import { findCommand } from './find.ts';
import { someOf } from './sentences.ts';

const NONE =
  'No skills yet. Write one in .devstation/skills/NAME.md, or install one with `skill add <folder or git URL>`.';

const named = (skills: Skill[]): string => inertLine(someOf(skills.map(({ name }) => name)));

function remarks({ commands }: CommandContext, skills: Skill[], untrusted: Skill[]): string[][] {
  const fields = [...new Set(skills.flatMap(({ ignoredFields }) => ignoredFields))];
  const groups: [string, Skill[]][] = [
    ['Only you can run', skills.filter(({ forModel }) => !forModel)],
    ['Only the model can pick', skills.filter(({ forUser }) => !forUser)],
    ['Named like a command; use /skill', skills.filter(({ name }) => findCommand(commands, name))],
    ['allowed-tools wait for `trust`', untrusted],
    ...fields.map((field): [string, Skill[]] => [
      `Ignored field ${field}`,
      skills.filter(({ ignoredFields }) => ignoredFields.includes(field)),
    ]),
  ];
  return groups.filter(([, group]) => group.length > 0).map(([label, group]) => [style.dim(label), named(group)]);
}

export async function listSkills(context: CommandContext): Promise<CommandResult> {
  const { workspace, session } = context;
  const { skills, skipped } = await findSkills(workspace, createGuard(workspace, (await context.settings()).deny));
  const untrusted: Skill[] = [];
  for (const skill of skills) if (await waitsForTrust(workspace, skill)) untrusted.push(skill);
  const scope = (personal: boolean): string => (personal ? 'personal' : 'project');

  const data = [
    ...skills.map((skill) => {
      const { name, description, path, personal, forUser, forModel, allowedTools, ignoredFields } = skill;
      const facts = { forUser, forModel, allowedTools, needsTrust: untrusted.includes(skill), ignoredFields };
      return { name, state: 'ready', description, path, scope: scope(personal), ...facts };
    }),
    ...skipped.map(({ name, cause, path, personal }) => ({
      name,
      state: 'skipped',
      cause,
      path,
      scope: scope(personal),
    })),
  ];
  function text(): string {
    const rows = skills.map(({ name, personal, description }) => [
      style.bold(inertLine(name)),
      style.dim(scope(personal)),
      inertLine(description),
    ]);
    const causes = skipped.map(
      ({ path, cause }) => `${style.yellow('Skipped')} ${inertLine(`${shownPath(workspace, path)}: ${cause}`)}`,
    );
    const hint = style.dim(`Run one with ${session ? '/NAME [task]' : '`devstation skill NAME [task]`'}.`);
    const notes = table(remarks(context, skills, untrusted), { wrap: true });
    return [table(rows), notes, causes.join('\n'), skills.length > 0 ? hint : NONE].filter(Boolean).join('\n\n');
  }
  return { data, text };
}
