import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startModelServer } from '../support/model-server.mjs';
import { createProject } from '../support/project.mjs';

export const KEY = 'sk-stored-0123456789abcdef';
export const OK = { text: 'OK' };
export const REFUSED = { status: 401, body: { error: { message: 'Incorrect API key provided' } } };
export const NO_QUOTA = { status: 429, body: { error: { message: 'No credit', code: 'insufficient_quota' } } };

export const listing = (...ids) => ({ '/v1/models': { data: ids.map((id) => ({ id })) } });

/** A project whose environment names no model. */
export async function newcomer(options) {
  const project = await createProject({ git: false, ...options });
  for (const name of Object.keys(project.env)) if (name.startsWith('DEVSTATION_')) delete project.env[name];
  const personal = (name) => join(project.home, '.devstation', name);
  const stored = (name) => (existsSync(personal(name)) ? JSON.parse(readFileSync(personal(name), 'utf8')) : undefined);
  return Object.assign(project, { personal, stored });
}

export async function secondServer(script, options) {
  const server = await startModelServer(script, options);
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals).toEqual([]);
  });
  return server;
}

/** The address of a server that has stopped. */
export async function deadUrl() {
  const server = await startModelServer();
  await server.close();
  return server.url;
}

export const notices = (project) => project.events().flatMap(({ type, text }) => (type === 'notice' ? text : []));
