import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { UserError } from '../src/host/errors.ts';
import { statePath } from '../src/host/paths.ts';
import {
  areSettingsTrusted,
  checkSetting,
  loadSettings,
  personalSettingsPath,
  SETTING_NAMES,
  settingName,
} from '../src/host/settings.ts';
import { SETTINGS, type SettingName } from '../src/host/settings-schema.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

type Row = { name: SettingName; value: unknown; source: string };

const shown = (value: unknown): string => inertLine(typeof value === 'string' ? value : JSON.stringify(value));
const pathOf = ({ flags, workspace }: CommandContext): string =>
  flags.project ? statePath(workspace, 'config.json') : personalSettingsPath();

async function rowsOf({ workspace }: CommandContext): Promise<Row[]> {
  const { settings, sources } = await loadSettings(workspace, {});
  return SETTING_NAMES.map((name) => ({ name, value: settings[name] ?? null, source: sources[name] ?? 'default' }));
}

async function list(context: CommandContext): Promise<CommandResult> {
  const rows = await rowsOf(context);
  const cells = rows.map(({ name, value, source }) => {
    const isEmpty = value === null || (source === 'default' && typeof value === 'object');
    const from = source === 'environment' ? (SETTINGS[name].variable ?? source) : source;
    return [name, isEmpty ? style.dim('not set') : shown(value), isEmpty ? '' : style.dim(from)];
  });
  const waiting = (await areSettingsTrusted(context.workspace))
    ? ''
    : "\n\nSome of this project's settings wait for `trust`.";
  return { data: rows, text: () => table(cells, { wrap: true }) + waiting };
}

/** Typed text is taken as JSON where the setting wants more than text. */
function typedValue(name: SettingName, text: string): unknown {
  try {
    return checkSetting(name, text, name);
  } catch (error) {
    if (!/^(true|false|[\d.]+)$|^[[{]/i.test(text)) throw error;
    try {
      return JSON.parse(/^[[{]/.test(text) ? text : text.toLowerCase());
    } catch {
      throw error;
    }
  }
}

async function change(context: CommandContext, name: SettingName, value: unknown): Promise<CommandResult> {
  if (value !== undefined) checkSetting(name, value, name);
  const path = pathOf(context);
  const { storeSetting } = await import('../src/host/settings-store.ts');
  await storeSetting(path, name, value, context.flags.project ? context.workspace : undefined);

  const { variable } = SETTINGS[name];
  const lines = [
    value === undefined
      ? `Removed ${name} from ${inertLine(path)}`
      : `Set ${name} to ${shown(value)} in ${inertLine(path)}`,
    variable && process.env[variable] && `${variable} is set and takes precedence.`,
    context.session && style.dim('It applies from the next conversation (/new).'),
  ];
  return { data: { name, value: value ?? null, path }, text: () => lines.filter(Boolean).join('\n') };
}

/** The session hands over a value as typed, with any flag after it. There, as in a shell, a last `--project` is the flag. */
function withTrailingFlag(context: CommandContext): CommandContext {
  const [, value] = (context.session && /^(.*\S)\s+--project$/s.exec(context.args[2] ?? '')) || [];
  if (!value) return context;
  const unquoted = value.replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2');
  return { ...context, args: context.args.with(2, unquoted), flags: { ...context.flags, project: true } };
}

export async function run(given: CommandContext): Promise<CommandResult> {
  const context = withTrailingFlag(given);
  const [action, typed, ...words] = context.args;
  if (!action || (action === 'get' && !typed)) return list(context);
  if (action === 'path') return { data: { path: pathOf(context) }, text: () => inertLine(pathOf(context)) };
  if (!typed || !['get', 'set', 'unset'].includes(action) || (action === 'set') !== words.length > 0) {
    throw new UserError('usage', 'Usage: config [get NAME | set NAME VALUE | unset NAME | path] [--project]');
  }
  const name = settingName(typed);
  if (action !== 'get') return change(context, name, action === 'set' ? typedValue(name, words.join(' ')) : undefined);
  const row = (await rowsOf(context)).find((each) => each.name === name);
  return { data: row, text: () => (row?.value === null ? style.dim('not set') : shown(row?.value)) };
}
