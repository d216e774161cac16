import { createProject } from '../support/project.mjs';

export const PROVIDERS = ['openai-compatible', 'openai', 'anthropic'];
export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
export const DONE = { text: 'Done.' };

export const read = (path, more) => ({ tool: 'read', args: { path }, ...more });
export const eventsOf = (project, type) => project.events().filter((event) => event.type === type);
export const resultTexts = (project) => project.results().map(({ text }) => text);

/** A project with a.txt, b.txt and dot.png, and a server with the given options. */
export async function projectOn(provider, { server, model = 'test-model', env, ...options } = {}) {
  const files = { 'a.txt': 'alpha\n', 'b.txt': 'beta\n', 'dot.png': Buffer.from(PIXEL, 'base64') };
  const project = await createProject({
    provider,
    files,
    git: false,
    env: { DEVSTATION_MODEL: model, ...env },
    ...options,
  });
  project.server.configure(server);
  return project;
}
