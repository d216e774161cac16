// What the model is told of instructions, skills and memory. A broken file is named, and never stops a turn.
import { describeError } from '../../host/errors.ts';
import type { Message } from '../../journal/messages.ts';
import { type InstructionFile, loadInstructions } from '../../workspace/instructions/load.ts';
import { rulesFor, standingSources } from '../../workspace/instructions/sources.ts';
import { headingOf, instructionsText } from '../../workspace/instructions/text.ts';
import { createGuard, shownPath } from '../../workspace/knowledge/guard.ts';
import type { Source } from '../../workspace/knowledge/places.ts';
import { BYTES_PER_TOKEN } from '../size.ts';
import type { Host } from './sections.ts';

/** Characters, and the share of a small context window. */
const ROOM = {
  instructions: { most: 100_000, share: 0.3 },
  subfolder: { most: 40_000, share: 0.1 },
  memory: { most: 12_000, share: 0.06 },
};
const MOST_NOTICES = 5;

function roomFor(kind: keyof typeof ROOM, { conversation }: Host): number {
  const window = conversation.model?.contextWindow ?? Number.POSITIVE_INFINITY;
  return Math.min(ROOM[kind].most, Math.floor(window * BYTES_PER_TOKEN * ROOM[kind].share));
}

function report({ record }: Host, problems: string[], listing: string): void {
  const more = problems.length - MOST_NOTICES;
  for (const text of problems.slice(0, MOST_NOTICES)) record({ type: 'notice', text });
  if (more > 0) record({ type: 'notice', text: `And ${more} more; \`${listing}\` lists them.` });
}

const guardOf = ({ workspace, settings }: Host) => createGuard(workspace, settings.deny);

export async function instructionSection(host: Host): Promise<string> {
  const loaded = await loadInstructions(host.workspace, await standingSources(host.workspace), guardOf(host));
  const { text, problems } = instructionsText(loaded, roomFor('instructions', host));
  report(host, problems, 'memory');
  return text && `Follow these instructions from the user and the project. Later ones take precedence.\n${text}`;
}

export async function skillSection(host: Host): Promise<string> {
  const { findSkills } = await import('../../workspace/skills/find.ts');
  const { skillCatalogue } = await import('../../workspace/skills/catalogue.ts');
  const { skills, skipped } = await findSkills(host.workspace, guardOf(host));
  const problems = skipped
    .filter(({ shadowed }) => !shadowed)
    .map(({ path, cause }) => `Skipped the skill ${shownPath(host.workspace, path)}: ${cause}`);
  report(host, problems, 'skill');
  return skillCatalogue(host.workspace, skills);
}

export async function memorySection(host: Host): Promise<string> {
  const { memoryText } = await import('../../workspace/memory.ts');
  const { text, problems } = await memoryText(host.workspace, roomFor('memory', host)).catch((error) => ({
    text: '',
    problems: [`Left out the memory: ${describeError(error).message}`],
  }));
  report(host, problems, 'memory');
  return text;
}

/**
 * The messages themselves show what the model has, which stays true across resume, rewind and compaction.
 * It comes as a note, because the model is told to take no instructions from a tool's result.
 * Returns the names of the files that no request has carried yet.
 */
export async function deliverInstructions(
  host: Host,
  sources: Source[],
  paths: string[],
  told: Set<string>,
): Promise<string[]> {
  const { workspace, conversation, record } = host;
  const loaded = await loadInstructions(workspace, [...sources, ...(await rulesFor(workspace, paths))], guardOf(host));
  const notesIn = (messages: Message[]): string[] =>
    messages.flatMap(({ role, text }) => (role === 'user' && text.startsWith('<note>') ? text : []));
  const missingFrom = (texts: string[], files: InstructionFile[]): InstructionFile[] =>
    files.filter((file) => !texts.some((text) => text.includes(headingOf(file))));
  const unseen = missingFrom([conversation.context?.system ?? '', ...notesIn(conversation.messages)], loaded.files);
  const files = missingFrom(notesIn(conversation.held), unseen);
  const { text, problems } = instructionsText({ ...loaded, files }, roomFor('subfolder', host));
  const untold = problems.filter((problem) => !told.has(problem) && told.add(problem));
  for (const problem of untold.slice(0, MOST_NOTICES)) record({ type: 'notice', text: problem });
  if (text) {
    record({ type: 'note', text: `Follow these instructions for the files that you are now working on.\n${text}` });
    record({ type: 'notice', text: `Following ${files.map(({ name }) => name).join(', ')}` });
  }
  return unseen.map(({ name }) => name);
}
