// `login local` through the built program, with a loopback hub and the stand-in engine.
import { expect, test } from 'vitest';
import { createLocalProject } from './support.mjs';

const LOGIN = ['login', 'local', '--model', 'acme/coder'];
const env = { DEVSTATION_PROVIDER: undefined, DEVSTATION_MODEL: undefined, DEVSTATION_API_KEY: undefined };

test('nothing is fetched without a yes, and with one the model is then used offline', async () => {
  const project = await createLocalProject();
  const unasked = await project.cli(LOGIN, { env });
  expect([unasked.code, project.hub.downloads, project.kept('engine')]).toEqual([1, [], []]);
  expect(unasked.stdout + unasked.stderr).toContain('1 MB');
  expect((await project.cli([...LOGIN, '-y'], { env })).code).toBe(0);
  project.hub.close();
  expect((await project.cli(['run', 'Do the task'], { env })).json.answer).toBe('Done.');
  expect(project.loads().at(-1).loaded).toBe(project.inHome('.devstation/models/acme/coder/c-Q4_K_M.gguf'));
});

test('a model that does not load leaves the settings as they were', async () => {
  const project = await createLocalProject({ steps: [{ load: 'damaged' }] });
  expect((await project.cli([...LOGIN, '-y'], { env })).error.code).toBe('model-file');
  expect(project.kept('').filter((name) => name.endsWith('.json'))).toEqual([]);
});
