// What a model's name means, and which of a repository's files it picks.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { CHOICES } from './choices.ts';

/** `wanted` is a file of the repository, or a quantisation. */
export type HubSource = { kind: 'hub'; repo: string; wanted?: string };
export type Source = HubSource | { kind: 'file'; path: string };

const HUB_PREFIX = /^(hf:|(https:\/\/)?(hf|huggingface)\.co\/)/i;
const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+)|\/(?:(?:blob|resolve)\/main\/)?([^?]+\.gguf)(?:\?.*)?|\/)?$/i;
const PART = /-(\d{5})-of-(\d{5})(?=\.gguf$)/i;
// Vision encoders, draft models and calibration data, which lie beside the weights.
const COMPANION = /(^|[/._-])(mmproj|imatrix)|(^|\/)mtp-/i;
const USUAL_QUANTISATIONS = ['Q4_K_M', 'Q4_K_XL', 'MXFP4', 'Q4_0', 'Q5_K_M', 'Q8_0'];

export function sourceOf(name: string): Source {
  const spelled = CHOICES.find((choice) => choice.name === name.toLowerCase())?.source ?? name;
  const [, repo, quantisation, file] = HUB_NAME.exec(spelled.replace(HUB_PREFIX, '')) ?? [];
  const path = resolve(name.replace(/^~(?=[/\\])/, homedir));
  const isPath = /^([.~/\\]|[a-z]:[/\\])/i.test(name) || (/\.gguf$/i.test(name) && (!file || existsSync(path)));
  if (isPath && !HUB_PREFIX.test(name)) return { kind: 'file', path };
  if (repo) return { kind: 'hub', repo, wanted: file ?? quantisation };
  throw new UserError(
    'auth',
    `There is no local model "${name}". Choose one of ${CHOICES.map((choice) => choice.name).join(', ')}, ` +
      'the path of a GGUF file, or a Hugging Face name such as owner/repository:Q4_K_M.',
  );
}

/** All the files of a model, given its first. Large ones are split. */
export function partsOf(first: string): string[] {
  const [, , count] = PART.exec(first) ?? [];
  if (!Number(count)) return [first];
  return Array.from({ length: Number(count) }, (_, index) =>
    first.replace(PART, `-${String(index + 1).padStart(5, '0')}-of-${count}`),
  );
}

/** The first file of each whole model among `paths`. */
export function modelsAmong(paths: string[]): string[] {
  const present = new Set(paths);
  const isFirst = (path: string): boolean => Number(PART.exec(path)?.[1] ?? 1) === 1;
  return paths
    .filter((path) => /\.gguf$/i.test(path) && !COMPANION.test(path) && isFirst(path))
    .filter((path) => partsOf(path).every((part) => present.has(part)));
}

export function pickModel(paths: string[], wanted?: string): string | undefined {
  const models = modelsAmong(paths).sort((a, b) => a.length - b.length);
  const matching = (ending: string): string | undefined =>
    models.find((path) => {
      const plain = `/${path.replace(PART, '')}`.toLowerCase();
      return path === ending || [...'/-._'].some((mark) => plain.endsWith(`${mark}${ending.toLowerCase()}.gguf`));
    });
  if (wanted) return matching(wanted);
  return USUAL_QUANTISATIONS.map(matching).find(Boolean) ?? (models.length === 1 ? models[0] : undefined);
}
