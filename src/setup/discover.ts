// Looks for model servers on this computer.
import { type Address, addressAt, completeUrl } from '../providers/address.ts';
import { exportedUrl } from '../providers/exported.ts';
import { type ListedModel, listModels } from '../providers/listing.ts';
import { PRESETS, type Provider } from '../providers/presets.ts';

type FoundServer = { label: string; address: Address; models: ListedModel[] };

const PATIENCE_MS = 800;

/** No key is sent: anything could be listening on these ports. */
async function probe(label: string, provider: Provider, url: string): Promise<FoundServer[]> {
  const address = addressAt(provider, { baseUrl: completeUrl(provider, url), urlSource: 'login' });
  const models = await listModels(address, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
  // A web application on 8080 may answer every path with some JSON.
  return models && (models.length > 0 || provider !== 'openai-compatible') ? [{ label, address, models }] : [];
}

export async function discoverServers(): Promise<FoundServer[]> {
  const { ollama, lmstudio } = PRESETS;
  const found = await Promise.all([
    probe(ollama.label, 'ollama', exportedUrl('ollama') ?? ollama.baseUrl),
    probe(lmstudio.label, 'lmstudio', lmstudio.baseUrl),
    probe('llama.cpp', 'openai-compatible', 'http://localhost:8080'),
    probe('vLLM', 'openai-compatible', 'http://localhost:8000'),
  ]);
  return found.flat();
}
