// The models on this computer. A download gets its final name only once it has been checked.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { personalFolder } from '../../host/paths.ts';
import { CHOICES } from './choices.ts';
import { requireMemory } from './machine.ts';
import { modelsAmong, partsOf, pickModel, type Source, sourceOf } from './source.ts';

export const modelsPath = (...parts: string[]): string => join(personalFolder(), 'models', ...parts);

const filesUnder = (folder: string): string[] =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => path.replaceAll(sep, '/'))
    : [];

/** Undefined for a model that has yet to be downloaded. */
export function fileOf(source: Source): string | undefined {
  if (source.kind === 'file') return source.path;
  const file = pickModel(filesUnder(modelsPath(source.repo)), source.wanted);
  return file && modelsPath(source.repo, file);
}

/** Names that `sourceOf` takes, best first. */
export function downloadedModels(): string[] {
  const known = new Map(CHOICES.map(({ name }) => [fileOf(sourceOf(name)), name]));
  known.delete(undefined);
  const others = modelsAmong(filesUnder(modelsPath())).filter((path) => !known.has(modelsPath(path)));
  return [...known.values(), ...others.map((path) => (path.split('/').length > 2 ? path : modelsPath(path)))];
}

export const damaged = (path: string, cause: string): UserError =>
  new UserError(
    'model-file',
    `${path} is damaged, or is not a model that this engine knows (${cause}). ` +
      'Delete it and download it again, or choose another with `devstation login local`.',
  );

function startsAsGguf(path: string): boolean {
  const magic = Buffer.alloc(4);
  const file = openSync(path, 'r');
  readSync(file, magic);
  closeSync(file);
  return magic.toString() === 'GGUF';
}

/** What can be told without the engine, and so before installing it. */
export function vetModelFile(path: string): void {
  let bytes = 0;
  for (const part of partsOf(path)) {
    const stats = statSync(part, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new UserError('auth', `There is no file ${part}. Give the path of a GGUF file.`);
    if (!startsAsGguf(part)) throw damaged(part, 'it is not a GGUF file');
    bytes += stats.size;
  }
  requireMemory(path, bytes);
}
