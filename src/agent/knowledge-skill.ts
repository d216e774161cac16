// Runs the skill that a turn's request names.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { describeError, UserError } from '../host/errors.ts';
import { createGuard } from '../workspace/knowledge/guard.ts';
import { expandSkill, withVariables } from '../workspace/skills/expand.ts';
import { findSkills, type Skill } from '../workspace/skills/find.ts';
import { waitsForTrust } from '../workspace/skills/permissions.ts';
import { parseRequest, skillToRun } from '../workspace/skills/request.ts';
import { runOwnCall } from './calls.ts';
import { type Runtime, TurnEnd } from './runtime.ts';

const MOST_COMMANDS = 30;

/** As a call of the shell tool, so that the gate, hooks and checkpoints all see it. */
async function outputOf(runtime: Runtime, command: string, id: string, signal: AbortSignal): Promise<string> {
  const call = { id, name: 'shell', arguments: JSON.stringify({ command }) };
  const result = await runOwnCall(runtime, call, signal).catch((error) => {
    // No call of the model's stands behind this approval, so `resume` could not take it up.
    const unanswered = error instanceof TurnEnd && error.outcome === 'needs-approval';
    const text = unanswered ? 'It needs an approval. Run the skill on a terminal, or with -y.' : 'Not run.';
    runtime.record({ type: 'tool.finished', callId: id, tool: 'shell', subject: command, text, isError: true });
    if (unanswered) return { text, isError: true };
    throw error;
  });
  signal.throwIfAborted();
  if (!result.isError) return result.text;
  const cause = result.text.startsWith('The user declined') ? 'You declined it.' : result.text.slice(-400);
  throw new UserError('skill', `The skill stopped at its command \`${command}\`. ${cause.toWellFormed()}`);
}

async function instructionsOf(runtime: Runtime, skill: Skill, task: string, signal: AbortSignal): Promise<string> {
  const { workspace, settings, conversation, record } = runtime;
  const variables = {
    SKILL_DIR: dirname(skill.real),
    PROJECT_DIR: workspace.root,
    SESSION_ID: conversation.id,
    EFFORT: settings.effort ?? 'medium',
  };
  if (await waitsForTrust(workspace, skill)) {
    record({ type: 'notice', text: `The allowed-tools of ${skill.name} approve nothing until you run \`trust\`.` });
  } else runtime.turnGrants.push(...skill.allowedTools.map((rule) => withVariables(rule, variables)));

  const parts = expandSkill(skill, { task, variables });
  if (parts.filter((part) => 'command' in part).length > MOST_COMMANDS) {
    throw new UserError('skill', `A skill can run ${MOST_COMMANDS} commands. Join some of those in ${skill.path}.`);
  }
  let text = '';
  for (const [at, part] of parts.entries()) {
    const id = `skill-${conversation.turn?.number}-${at}`;
    text += 'text' in part ? part.text : await outputOf(runtime, part.command, id, signal);
  }
  return `The user ran the skill ${skill.name}. Follow it. Its own files are in ${variables.SKILL_DIR}.\n\n${text}`;
}

/** A request that names no skill, such as `/health returns 500`, stays an ordinary one. */
export async function applySkill(runtime: Runtime, text: string, signal: AbortSignal): Promise<void> {
  const { workspace, settings, record } = runtime;
  const request = parseRequest(text);
  if (!request) return;
  const { name, task } = request;
  try {
    const skill = skillToRun(workspace, await findSkills(workspace, createGuard(workspace, settings.deny)), name);
    if (skill) record({ type: 'note', text: await instructionsOf(runtime, skill, task, signal), ofRequest: true });
    else if (!task || /^\/skills?\s/i.test(text)) {
      throw new UserError('usage', `There is no skill "${name}". \`skill\` lists them.`);
    } else if (!existsSync(`/${name}`)) {
      record({ type: 'notice', text: `There is no skill "${name}", so this goes to the model as it is.` });
    }
  } catch (error) {
    record({ type: 'note', text: `That skill did not run, so leave its task. ${describeError(error).message}` });
    throw error;
  }
}
