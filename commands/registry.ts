import type { Command } from '../src/command/command.ts';
import { changes } from './groups/changes.ts';
import { conversations } from './groups/conversations.ts';
import { elsewhere } from './groups/elsewhere.ts';
import { knowledge } from './groups/knowledge.ts';
import { models } from './groups/models.ts';
import { setup } from './groups/setup.ts';
import { unattended } from './groups/unattended.ts';
import { work } from './groups/work.ts';

const GROUPS = {
  Work: work,
  'From elsewhere': elsewhere,
  Conversations: conversations,
  'Modes and models': models,
  Changes: changes,
  Knowledge: knowledge,
  Unattended: unattended,
  'Set-up': setup,
};

export const commands: Command[] = Object.entries(GROUPS).flatMap(([group, entries]) =>
  entries.map((entry) => ({ ...entry, group })),
);
