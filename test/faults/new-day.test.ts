import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const TOMORROW = `globalThis.Date = class extends Date {
  constructor(...args) { super(...(args.length ? args : [Date.now() + 86_400_000])); }
};`;

test('on a new day, a request still extends the one before', async () => {
  const project = await createProject({ git: false, files: { '../tomorrow.cjs': TOMORROW } });
  const env = { NODE_OPTIONS: `--require=${project.path('../tomorrow.cjs')}` };
  await project.run([{ text: 'One.' }]);
  expect(await project.cli(['resume', 'go on'], { env })).toMatchObject({ code: 0, stderr: '' });
  await project.cli(['run', 'Start afresh'], { env });
  const [first, resumed, fresh] = project.server.requests.map(({ body }) => body.messages);
  expect(resumed.slice(0, first.length)).toEqual(first);
  // The day did change.
  expect(fresh[0]).not.toEqual(first[0]);
});
