// Runs the skill that a turn's request names.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { describeError, UserError } from '../../host/errors.ts';
import type { JournalEvent } from '../../journal/events.ts';
import { readEvents } from '../../journal/read.ts';
import { journalPath } from '../../journal/store.ts';
import { createGuard } from '../../workspace/knowledge/guard.ts';
import { expandSkill, withVariables } from '../../workspace/skills/expand.ts';
import { findSkills, type Skill } from '../../workspace/skills/find.ts';
import { waitsForTrust } from '../../workspace/skills/permissions.ts';
import { parseRequest, skillToRun } from '../../workspace/skills/request.ts';
import { runOwnCall } from '../calls.ts';
import { type Runtime, TurnEnd } from '../runtime.ts';

const MOST_COMMANDS = 30;

/** `prefix` starts the ids of its commands. `done` has the results of those that ran before a saved approval. */
type Attempt = { prefix: string; done: Map<string, Finished>; signal: AbortSignal };
type Finished = Extract<JournalEvent, { type: 'tool.finished' }>;

const isSaved = (error: unknown): boolean => error instanceof TurnEnd && error.outcome === 'needs-approval';

function closeCall({ record }: Runtime, callId: string, subject: string): void {
  record({ type: 'tool.finished', callId, tool: 'shell', subject, text: 'Not run.', isError: true });
}

/** As a call of the shell tool, so that the gate, hooks and checkpoints all see it. */
async function outputOf(runtime: Runtime, command: string, id: string, { done, signal }: Attempt): Promise<string> {
  const earlier = done.get(id);
  if (earlier?.subject === command) return earlier.text;
  const call = { id, name: 'shell', arguments: JSON.stringify({ command }) };
  const result = await runOwnCall(runtime, call, signal).catch((error) => {
    if (!isSaved(error)) closeCall(runtime, id, command);
    throw error;
  });
  signal.throwIfAborted();
  if (!result.isError) return result.text;
  const cause = result.text.startsWith('The user declined') ? 'You declined it.' : result.text.slice(-400);
  throw new UserError('skill', `The skill stopped at its command \`${command}\`. ${cause.toWellFormed()}`);
}

async function instructionsOf(runtime: Runtime, skill: Skill, task: string, attempt: Attempt): Promise<string> {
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
    text += 'text' in part ? part.text : await outputOf(runtime, part.command, attempt.prefix + at, attempt);
  }
  return `The user ran the skill ${skill.name}. Follow it. Its own files are in ${variables.SKILL_DIR}.\n\n${text}`;
}

/** A request that names no skill, such as `/health returns 500`, stays an ordinary one. */
async function runRequest(runtime: Runtime, text: string, attempt: Attempt): Promise<void> {
  const { workspace, settings, record } = runtime;
  const request = parseRequest(text);
  if (!request) return;
  const { name, task } = request;
  try {
    const skill = skillToRun(workspace, await findSkills(workspace, createGuard(workspace, settings.deny)), name);
    if (skill) record({ type: 'note', text: await instructionsOf(runtime, skill, task, attempt), ofRequest: true });
    else if (!task || /^\/skills?\s/i.test(text)) {
      throw new UserError('usage', `There is no skill "${name}". \`skill\` lists them.`);
    } else if (!existsSync(`/${name}`)) {
      record({ type: 'notice', text: `There is no skill "${name}", so this goes to the model as it is.` });
    }
  } catch (error) {
    if (isSaved(error)) throw error;
    record({ type: 'note', text: `That skill did not run, so leave its task. ${describeError(error).message}` });
    throw error;
  }
}

function resultsOf({ workspace, conversation }: Runtime, prefix: string): Attempt['done'] {
  const done: Attempt['done'] = new Map();
  readEvents(journalPath(workspace, conversation.id), 0, (event) => {
    if (event.type === 'tool.finished' && event.callId.startsWith(prefix) && !event.isError)
      done.set(event.callId, event);
  });
  return done;
}

/** With no `text`, it takes up the skill that was saved at an approval. None of its commands runs twice. */
export async function applySkill(runtime: Runtime, text: string | undefined, signal: AbortSignal): Promise<void> {
  const { conversation } = runtime;
  const { approval, turn } = conversation;
  const saved = /^skill-\d+-/.exec(approval?.callId ?? '')?.[0];
  try {
    if (saved && text === undefined) {
      const request = turn?.requests.findLast((each) => parseRequest(each.text))?.text ?? '';
      await runRequest(runtime, request, { prefix: saved, done: resultsOf(runtime, saved), signal });
    }
  } finally {
    // The user has moved on, or the skill no longer has that command.
    if (saved && approval && conversation.approval === approval) closeCall(runtime, approval.callId, approval.subject);
  }
  if (text) await runRequest(runtime, text, { prefix: `skill-${turn?.number}-`, done: new Map(), signal });
}
