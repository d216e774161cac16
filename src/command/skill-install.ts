import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../host/errors.ts';
import { ensureStateFolder, personalFolder, statePath } from '../host/paths.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { shownPath } from '../workspace/knowledge/guard.ts';
import { findSkills } from '../workspace/skills/find.ts';
import { install, installedAs, type Offer, offersIn } from '../workspace/skills/install.ts';
import { openSource } from '../workspace/skills/source.ts';
import type { CommandContext, CommandResult } from './command.ts';
import { confirmAction } from './confirm.ts';

const personalPlace = (): string => join(personalFolder(), 'skills');
const UNCHANGED: CommandResult = { data: [], text: () => 'Nothing was changed.' };

function chosen(offers: Offer[], names: string[]): Offer[] {
  const unknown = names.find((name) => !offers.some((offer) => offer.name === name));
  if (!unknown) return offers.filter(({ name }) => names.length === 0 || names.includes(name));
  throw new UserError('usage', `It has no skill "${unknown}". It has: ${offers.map(({ name }) => name).join(', ')}.`);
}

/** A personal skill never waits for `trust`, so this is the one moment to see what it would approve. */
async function acceptsApprovals(context: CommandContext, offers: Offer[]): Promise<boolean> {
  const lines = offers
    .filter(({ allowedTools }) => allowedTools.length > 0)
    .map(({ name, allowedTools }) => inertLine(`When you run ${name}, it uses unasked: ${allowedTools.join(', ')}`));
  return lines.length === 0 || confirmAction(context, lines.join('\n'), 'Install?');
}

/** Installs the skills with these names, or all. One that is already there is never replaced. */
export async function addSkills(context: CommandContext, [source, ...names]: string[]): Promise<CommandResult> {
  if (!source) throw new UserError('usage', 'Say where from, as in: skill add <folder or git URL> [name…]');
  const { workspace, flags, signal } = context;
  const place = flags.project ? statePath(workspace, 'skills') : personalPlace();
  const { path, bound, close } = await openSource(workspace.cwd, source, signal);
  try {
    const { offers, problems } = await offersIn(path, bound);
    if (offers.length === 0) throw new UserError('skill', problems.join(' ') || `${source} holds no SKILL.md.`);
    const wanted = chosen(offers, names);
    const fresh = wanted.filter(({ name }) => !installedAs(place, name));
    const there = wanted.filter((offer) => !fresh.includes(offer)).map(({ name }) => name);
    const already = `Already installed: ${there.join(', ')}. To replace a skill, use \`skill remove\` first.`;
    if (fresh.length === 0) throw new UserError('skill', already);
    if (flags.project) ensureStateFolder(workspace);
    else if (!(await acceptsApprovals(context, fresh))) return UNCHANGED;

    const data = fresh.map((offer) => ({ name: offer.name, path: install(offer, place) }));
    for (const problem of [...problems, ...(there.length > 0 ? [already] : [])]) context.print(inertLine(problem));
    const added = data.map(({ name }) => style.bold(inertLine(name))).join(', ');
    return { data, text: () => `Installed ${added} in ${inertLine(shownPath(workspace, place))}.` };
  } finally {
    close();
  }
}

/** Only from devstation's own folders: the others belong to other programs too. Of a link, only the link goes. */
export async function removeSkill(context: CommandContext, [name, ...more]: string[]): Promise<CommandResult> {
  if (!name || more.length > 0) throw new UserError('usage', 'Name one skill, as in: skill remove <name>');
  const { workspace, flags } = context;
  const isName = name === basename(name) && !name.startsWith('.');
  const personal = isName && !flags.project ? installedAs(personalPlace(), name) : undefined;
  const path = personal ?? (isName ? installedAs(statePath(workspace, 'skills'), name) : undefined);
  if (!path) {
    const other = (await findSkills(workspace)).skills.find((skill) => skill.name === name);
    const where =
      other && `${shownPath(workspace, other.path)} is not where \`skill add\` installs. Delete it yourself.`;
    throw new UserError('usage', where ?? `There is no skill "${name}". \`skill\` lists them.`);
  }
  const shown = inertLine(shownPath(workspace, path));
  if (!(await confirmAction(context, '', `Delete ${shown}?`))) return UNCHANGED;
  rmSync(path, { recursive: true });
  return { data: [{ name, path }], text: () => `Removed ${shown}.` };
}
