import { statSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Command, CommandContext, Flags } from '../command/command.ts';
import { findCommand, unknownCommand } from '../command/find.ts';
import { flagWords, GLOBAL_FLAGS, RUN_FLAGS } from '../command/flags.ts';
import { parseWords, tokenize } from '../command/parse.ts';
import { UserError } from '../host/errors.ts';
import { findWorkspace, type Workspace } from '../host/paths.ts';
import { showError, showResult, writeLine } from './output.ts';

/** The words with the command's name first. No name means the session. */
function route(commands: Command[], words: string[]): { command: Command; rest: string[] } {
  const tokens = tokenize(words, [...GLOBAL_FLAGS, ...RUN_FLAGS]);
  const first = tokens.find((token) => token.kind === 'positional');
  const has = (...names: string[]): boolean =>
    tokens.some((token) => token.kind === 'option' && names.includes(token.name));
  const named = (name: string, rest: string[]): { command: Command; rest: string[] } => {
    const command = findCommand(commands, name);
    if (command?.only === 'session') {
      throw new UserError('usage', `/${command.name} works inside the session. Start it with \`devstation\`.`);
    }
    if (!command) throw unknownCommand(commands, name);
    return { command, rest };
  };
  // A sentence is a first message, not a mistyped command.
  if (first && !/\s/.test(first.value)) return named(first.value, words.toSpliced(first.index, 1));
  if (has('version', 'v'))
    return named(
      'version',
      words.filter((word) => word !== '--version' && word !== '-v'),
    );
  if (has('help'))
    return named(
      'help',
      words.filter((word) => word !== '--help' && word !== '-h'),
    );
  return named('session', words);
}

function wantsJson({ json, output }: Flags, prefersText = false): boolean {
  if (output !== undefined && output !== 'json' && output !== 'human') {
    throw new UserError('usage', `--output must be json or human, not "${output}".`);
  }
  return output ? output === 'json' : Boolean(json) || !(prefersText || isatty(1));
}

function workspaceAt(folder: string): Workspace {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return findWorkspace(folder);
  throw new UserError('usage', `${folder} is not a folder. Give -C a folder that exists.`);
}

/** Runs one command line and returns the exit code. */
export async function dispatch(commands: Command[], words: string[], signal: AbortSignal): Promise<number> {
  // Until the flags are parsed, a rough look decides how an error about them is shown.
  let json = words.includes('--json') || !(isatty(1) || /--output[= ]human/.test(words.join(' ')));
  try {
    const { command, rest } = route(commands, words);
    const { args, flags } = parseWords(command, rest);
    if (flags.help)
      return await dispatch(
        commands,
        ['help', command.name, ...flagWords({ json: flags.json, output: flags.output })],
        signal,
      );
    json = wantsJson(flags, command.prefersText);
    const workspace = workspaceAt(String(flags.directory ?? '.'));
    const context: CommandContext = {
      args,
      flags,
      workspace,
      commands,
      json,
      signal,
      async settings() {
        const { settingsWithFlags } = await import('../command/flag-settings.ts');
        return (await settingsWithFlags(workspace, flags)).settings;
      },
      print: (text) => writeLine(json ? process.stderr : process.stdout, text),
      async questions() {
        if (json || !isatty(0) || !isatty(2)) return undefined;
        return (await import('../terminal/questions.ts')).createQuestions();
      },
    };
    const result = await (await command.load()).run(context);
    if (result) await showResult(result, json, command.prefersText);
    return result?.exitCode ?? 0;
  } catch (error) {
    if (signal.aborted) return 130;
    return showError(error, json);
  }
}
