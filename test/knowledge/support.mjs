import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';

export const read = (path) => ({ tool: 'read', args: { path } });
export const DONE = { text: 'Done.' };

export const systemOf = (project, at = -1) => project.server.requests.at(at).body.messages[0].content;

/** All that a request says after the system text. */
export const saidIn = (project, at = -1) =>
  project.server.requests
    .at(at)
    .body.messages.slice(1)
    .map(({ content }) => content)
    .join('\n');

export const everythingSent = (project) => project.server.requests.map(({ raw }) => raw).join('\n');

export const noticesOf = (project, id) =>
  project
    .events(id)
    .flatMap(({ type, text }) => (type === 'notice' ? text : []))
    .join('\n');

export const count = (text, part) => text.split(part).length - 1;

export function link(project, path, target) {
  mkdirSync(dirname(project.path(path)), { recursive: true });
  symlinkSync(project.path(target), project.path(path));
}

export const skill = (fields, body = 'Do it.') => `---\n${fields}\n---\n${body}\n`;
