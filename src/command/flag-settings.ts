import type { Workspace } from '../host/paths.ts';
import { checkSetting, type LoadedSettings, loadSettings } from '../host/settings.ts';
import type { SettingName, Settings } from '../host/settings-schema.ts';
import type { CommandContext, Flags } from './command.ts';

export function settingsWithFlags(workspace: Workspace, flags: Flags): Promise<LoadedSettings> {
  const read = <Name extends SettingName>(flag: string, name: Name, numeric = false): Settings[Name] | undefined => {
    const text = flags[flag];
    if (typeof text !== 'string') return undefined;
    const isNumber = numeric && /^\$?\d*\.?\d+$/.test(text);
    return checkSetting(name, isNumber ? Number(text.replace('$', '')) : text, `--${flag}`);
  };
  return loadSettings(workspace, {
    model: read('model', 'model'),
    effort: read('effort', 'effort'),
    budget: read('budget', 'budget', true),
    maxSteps: read('max-steps', 'maxSteps', true),
    check: read('check', 'check'),
    sandbox: flags['no-sandbox'] ? false : undefined,
  });
}

/** The context for other flags or another folder, with the settings that follow from them. */
export function contextWith(
  context: CommandContext,
  changes: Partial<Pick<CommandContext, 'workspace' | 'flags'>>,
): CommandContext {
  const { workspace = context.workspace, flags = context.flags } = changes;
  return { ...context, workspace, flags, settings: async () => (await settingsWithFlags(workspace, flags)).settings };
}
