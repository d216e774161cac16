// From a name to a model that is known to load. Only this file downloads models.
import { download, missingBytes, requireDiskSpace, totalBytes, type Watching } from './download.ts';
import { withEngine } from './engine.ts';
import { type HubFile, hubFiles } from './hub.ts';
import { installEngine } from './install.ts';
import { requireMemory } from './machine.ts';
import { sourceOf } from './source.ts';
import { fileOf, vetModelFile } from './store.ts';

/** The files to fetch, once it is known that the model would fit. */
async function wantedFiles(name: string, signal: AbortSignal): Promise<HubFile[]> {
  const source = sourceOf(name);
  const path = fileOf(source);
  if (path) vetModelFile(path);
  if (path || source.kind === 'file') return [];
  const files = await hubFiles(source, signal);
  requireMemory(name, totalBytes(files));
  requireDiskSpace(files);
  return files;
}

/** The bytes that `prepareLocalModel` would download, for the user to agree to first. */
export const downloadSize = async (name: string, signal: AbortSignal): Promise<number> =>
  missingBytes(await wantedFiles(name, signal));

/** The name that it returns is the one to save: it means the same model from any folder. */
export async function prepareLocalModel(
  name: string,
  { onProgress, signal }: Watching,
): Promise<{ name: string; contextWindow: number }> {
  const files = await wantedFiles(name, signal);
  await installEngine(signal, () => onProgress('Installing the engine (about 100 MB)'));
  await download(files, { onProgress, signal });
  const source = sourceOf(name);
  const path = fileOf(source) as string;
  onProgress('Loading the model');
  const contextWindow = await withEngine({ type: 'load', path }, signal, async (engine) => engine.contextWindow);
  return { name: source.kind === 'file' ? path : name, contextWindow };
}
