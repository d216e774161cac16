import type { Model } from '../providers/model.ts';
import { applyPatchTool } from './apply-patch.ts';
import { delegateTool } from './delegate.ts';
import { editTool } from './edit.ts';
import { planTool } from './plan.ts';
import { readTool } from './read.ts';
import { rememberTool } from './remember.ts';
import { searchTool } from './search.ts';
import { shellTool } from './shell.ts';
import type { Tool } from './tool.ts';
import { webTool } from './web.ts';
import { writeTool } from './write.ts';

const TOOLS = [
  readTool,
  searchTool,
  editTool,
  applyPatchTool,
  writeTool,
  shellTool,
  planTool,
  webTool,
  rememberTool,
  delegateTool,
];

/** The tools that a model is offered: of the two ways to edit, only the one that it was trained on. */
export function builtInTools(edits: Model['editTool'] = 'edit'): Tool[] {
  return TOOLS.filter((tool) => tool !== (edits === 'edit' ? applyPatchTool : editTool));
}

/** Models trained on other agents ask for `Read` or `bash`. */
export function findBuiltInTool(name: string): Tool | undefined {
  const wanted = name.toLowerCase() === 'bash' ? 'shell' : name.toLowerCase();
  return TOOLS.find(({ spec }) => spec.name === wanted);
}
