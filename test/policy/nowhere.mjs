import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** Not on the screen, in a request, in a journal or in a log. */
export function expectNowhere(secret, project, run) {
  const kept = readdirSync(project.path('.devstation/sessions'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => project.read(join(entry.parentPath, entry.name)));
  const sent = project.server.requests.map(({ raw }) => raw);
  expect(
    [run.stdout, run.stderr, ...kept, ...sent]
      .flatMap((text) => text.split(/\n|\\n/))
      .filter((line) => line.includes(secret)),
  ).toEqual([]);
}
