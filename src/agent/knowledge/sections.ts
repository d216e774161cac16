// Instructions, skills and memory. This part runs in every project, so it loads the rest only where there is some.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MEMORY_FILE, ruleFolders, skillFolders, startingInstructions } from '../../workspace/knowledge/places.ts';
import type { Runtime } from '../runtime.ts';

export type Host = Pick<Runtime, 'workspace' | 'settings' | 'conversation' | 'record'>;

const text = () => import('./text.ts');

/** For a helper's system text. Its parent has already reported any problem. */
export async function instructionSections(host: Host): Promise<string[]> {
  const hasSome = startingInstructions(host.workspace).length + ruleFolders(host.workspace).length > 0;
  return hasSome ? [await (await text()).instructionSection(host)] : [];
}

/** For the system text of a new conversation. What is left out is named in a notice. */
export async function knowledgeSections(host: Host): Promise<string[]> {
  const { workspace } = host;
  return [
    ...(await instructionSections(host)),
    skillFolders(workspace).length > 0 ? await (await text()).skillSection(host) : '',
    existsSync(join(workspace.state, MEMORY_FILE)) ? await (await text()).memorySection(host) : '',
  ];
}
