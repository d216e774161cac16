import { builtInTools } from '../tools/toolbox.ts';
import { knowledgeSections } from './knowledge/sections.ts';
import { systemText } from './prompt.ts';
import type { Runtime } from './runtime.ts';

/** Fixes the system text and tools. Caches and thinking signatures need them to stay, so only a new edit tool changes them. */
export async function setContext(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const { conversation, workspace, model, record } = runtime;
  if (runtime.engine || conversation.context?.tools.some(({ name }) => name === model.editTool)) return;
  const tools = builtInTools(model.editTool).map(({ spec }) => spec);
  tools.push(...(await runtime.mcp.specs(model.contextWindow, signal)));
  record({ type: 'context.set', system: systemText(workspace, await knowledgeSections(runtime)), tools });
}
