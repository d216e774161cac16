// Which local model the settings mean. Nothing is downloaded, installed or loaded here.
import { UserError } from '../../host/errors.ts';
import type { ModelFacts } from '../catalogue.ts';
import { formatBytes } from './bytes.ts';
import { CHOICES, proposeLocalModel } from './choices.ts';
import { sourceOf } from './source.ts';
import { downloadedModels, fileOf, vetModelFile } from './store.ts';

export function describeLocalModel(named?: string): { model: string; facts: ModelFacts } {
  const model = named ?? downloadedModels()[0] ?? proposeLocalModel()?.name;
  if (!model) {
    throw new UserError(
      'auth',
      'This computer has too little memory for the proposed local models. Name a GGUF file with --model.',
    );
  }
  const source = sourceOf(model);
  const path = fileOf(source);
  if (!path) {
    const bytes = CHOICES.find(({ name }) => name === model)?.bytes;
    const size = bytes ? ` (${formatBytes(bytes)})` : '';
    throw new UserError('auth', `${model} is not downloaded${size}. Run \`devstation login local --model ${model}\`.`);
  }
  vetModelFile(path);
  return {
    model: source.kind === 'file' ? path : model,
    facts: { price: { input: 0, output: 0 }, textOnly: true, efforts: 'none low medium high' },
  };
}
