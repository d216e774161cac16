// One journal for each released format, written by that release. They are never edited.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const folder = new URL('../../fixtures/journals/', import.meta.url);

test.each(readdirSync(folder))('%s opens whole and resumes', async (name) => {
  const stored = readFileSync(new URL(name, folder), 'utf8');
  const { id } = JSON.parse(stored.split('\n')[0]);
  const project = await createProject({ script: [{ text: 'Still here.' }] });
  project.write(project.journalPath(id), stored);

  expect((await project.cli(['sessions'])).json).toMatchObject([
    { id, title: 'Fix the total', state: 'needs-approval', turns: 2 },
  ]);
  expect((await project.cli(['export'])).stdout).toMatch(
    /fix the failing test.*item\.quantity.*The total is fixed\..*commit it/s,
  );
  expect((await project.cli(['resume', id, 'leave it uncommitted'])).json.answer).toBe('Still here.');
  const roles = project.server.requests[0].body.messages.map(({ role }) => role).join(' ');
  expect(roles).toBe('system user assistant tool tool tool assistant tool tool assistant user assistant tool user');
  expect(project.read(project.journalPath(id)).startsWith(stored)).toBe(true);
});
