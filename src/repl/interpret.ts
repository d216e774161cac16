import { existsSync } from 'node:fs';
import type { CommandContext, Session } from '../command/command.ts';
import { findCommand, nearestCommand } from '../command/find.ts';
import { parseLine } from '../command/parse.ts';
import { wrapSentences } from '../command/sentences.ts';
import { UserError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import type { UserInput } from '../journal/events.ts';
import { inert } from '../terminal/inert.ts';
import { skillFolders } from '../workspace/knowledge/places.ts';
import { intentOf, type Line } from './line.ts';
import { withAttachments } from './mentions.ts';
import { look, type Stage } from './stage.ts';

type SessionContext = CommandContext & { session: Session };

function unknownCommand({ commands }: CommandContext, name: string): UserError {
  const nearest = nearestCommand(
    commands.filter(({ only }) => only !== 'shell'),
    name,
  );
  const hint = nearest ? `Did you mean /${nearest.name}?` : 'Type / to see them all.';
  return new UserError('usage', `There is no command /${name}. ${hint}`);
}

async function runCommand(context: SessionContext, stage: Stage, name: string, rest: string): Promise<void> {
  const command = findCommand(context.commands, name);
  if (!command) throw unknownCommand(context, name);
  if (command.only === 'shell') {
    throw new UserError('usage', `${command.name} works outside the session, as \`devstation ${command.name}\`.`);
  }
  const { args, flags } = parseLine(command, rest);
  if (flags.help) return runCommand(context, stage, 'help', command.name);
  const { run } = await command.load();
  const json = flags.output ? flags.output === 'json' : Boolean(flags.json);
  const result = await run({ ...context, args, flags, json });
  const text = result && (json ? inert(JSON.stringify(result.data)) : result.text());
  if (!text) return;
  stage.say(json || command.prefersText ? text : wrapSentences(maskSecrets(text), look().columns));
}

async function runsSkill(context: CommandContext, name: string, line: string): Promise<boolean> {
  return skillFolders(context.workspace).length > 0 && (await import('./skills.ts')).runsSkill(context, name, line);
}

/** Runs a command, or returns the message that the line is. */
export async function interpret(
  line: Line,
  context: SessionContext,
  stage: Stage,
  giveBack: (texts: string[]) => void,
): Promise<UserInput | undefined> {
  const intent = intentOf(line);
  // As in `/tmp is full`.
  const isPath = (name: string): boolean => !findCommand(context.commands, name) && existsSync(`/${name}`);
  const isMessage =
    intent.kind === 'command' &&
    ((intent.rest && isPath(intent.name)) || (await runsSkill(context, intent.name, line.text)));
  if (intent.kind === 'message' || isMessage) {
    return withAttachments(line, { ...context, workspace: context.session.agent.workspace }).catch((error) => {
      giveBack([line.text]);
      throw error;
    });
  }
  if (intent.kind === 'shell') {
    const ts = new Date().toISOString();
    stage.view.push({ type: 'tool.started', ts, callId: 'user', tool: 'shell', subject: intent.command });
    await context.session.agent.runUserCommand(intent.command, context.signal);
  } else {
    stage.echo(line.text);
    await runCommand(context, stage, intent.name, intent.rest);
  }
}
