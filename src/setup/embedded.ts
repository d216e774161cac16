// Sets the embedded model up: propose one, agree on the download, show its progress.
import type { CommandContext, CommandResult } from '../command/command.ts';
import { confirmAction } from '../command/confirm.ts';
import { withProgress } from '../command/progress.ts';
import { storeLogin } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import { formatBytes } from '../providers/local/bytes.ts';
import { CHOICES, proposeLocalModel } from '../providers/local/choices.ts';
import { downloadSize, prepareLocalModel } from '../providers/local/prepare.ts';
import { downloadedModels } from '../providers/local/store.ts';
import { embeddedLogin } from '../providers/naming.ts';
import { inertLine } from '../terminal/inert.ts';
import type { Questions } from '../terminal/questions.ts';
import { adopt } from './adopt.ts';

export function proposalHint(): string {
  const proposal = proposeLocalModel();
  if (!proposal) return 'a GGUF file of yours, as memory is short';
  return `${proposal.name}, ${downloadedModels().includes(proposal.name) ? 'downloaded' : `${formatBytes(proposal.bytes)} download`}`;
}

async function askWhich(questions: Questions, signal: AbortSignal): Promise<string | undefined> {
  const proposal = proposeLocalModel();
  const downloaded = downloadedModels();
  const fitting = CHOICES.filter(({ name, bytes }) => bytes <= (proposal?.bytes ?? 0) && !downloaded.includes(name));
  const choices = [
    ...downloaded.map((name) => ({ value: name, label: name, hint: 'downloaded' })),
    ...fitting.map(({ name, bytes }) => ({
      value: name,
      label: name,
      hint: `${formatBytes(bytes)} download${name === proposal?.name ? ' · the best that fits this computer' : ''}`,
    })),
    { value: '', label: 'Another…', hint: 'a GGUF file or a Hugging Face name' },
  ];
  const name = await questions.pick('Which model?', choices, { signal });
  return name === '' ? questions.text('The path of a GGUF file, or owner/repository', { signal }) : name;
}

function proposedName(): string {
  const name = proposeLocalModel()?.name;
  if (name) return name;
  throw new UserError(
    'auth',
    'This computer has too little memory for the proposed models. Name a GGUF file with --model.',
  );
}

/** Undefined when the user backs out. */
export async function setUpEmbedded(context: CommandContext, wanted?: string): Promise<CommandResult | undefined> {
  const { signal } = context;
  const questions = context.flags.yes ? undefined : await context.questions();
  const chosen = wanted ?? (questions ? await askWhich(questions, signal) : proposedName());
  if (!chosen) return undefined;
  const bytes = await downloadSize(chosen, signal);
  const question = `Download ${inertLine(chosen)} (${formatBytes(bytes)})?`;
  if (bytes > 0 && !(await confirmAction(context, '', question))) return undefined;
  const { name } = await withProgress(context, (onProgress) => prepareLocalModel(chosen, { onProgress, signal }));
  await storeLogin(embeddedLogin(name));
  return adopt(context, { provider: 'local', model: name });
}
