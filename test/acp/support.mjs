import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import * as acp from '@agentclientprotocol/sdk';
import { onTestFinished } from 'vitest';
import { BIN } from '../support/project.mjs';

const SCRIPTED = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));

export const commandLine = (...words) => words.map((word) => `"${word}"`).join(' ');

/** `devstation acp` behind the protocol's own client. `permit` gives the id of the option to choose. */
export async function openEditor(project, { permit = () => 'no', flags = [] } = {}) {
  const child = spawn(process.execPath, [BIN, 'acp', ...flags], { cwd: project.home, env: project.env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'close');
  const [updates, questions] = [[], []];
  const { agent } = acp
    .client()
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params }) => {
      questions.push(params);
      return { outcome: { outcome: 'selected', optionId: await permit(params) } };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const editor = {
    updates,
    questions,
    id: '',
    call: (method, params) => agent.request(method, { sessionId: editor.id, cwd: project.root, ...params }),
    cancel: () => agent.notify('session/cancel', { sessionId: editor.id }),
    async start(mcpServers = []) {
      editor.id = (await editor.call('session/new', { mcpServers })).sessionId;
      return editor;
    },
    async prompt(...blocks) {
      const prompt = blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
      return (await editor.call('session/prompt', { prompt })).stopReason;
    },
    of: (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind),
    text: (kind = 'agent_message_chunk') => editor.of(kind).reduce((all, { content }) => all + content.text, ''),
    async close() {
      child.stdin.end();
      return (await exited)[0];
    },
  };
  await agent.request('initialize', { protocolVersion: 1 });
  return editor;
}

/** `prompts` holds the steps for each prompt in turn, whichever process of the agent gets it. */
export function scriptedAgent(project, prompts) {
  const [script, log] = ['agent-script.json', 'agent-log.jsonl'].map((name) => join(project.home, name));
  writeFileSync(script, JSON.stringify(prompts));
  const heard = () =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []).map((line) => JSON.parse(line));
  const of = (method) => heard().filter((message) => message.method === method);
  return {
    command: commandLine(process.execPath, SCRIPTED, script, log),
    heard,
    of,
    prompts: () => of('session/prompt').map(({ params }) => params.prompt.map(({ text }) => text).join('')),
    answers: () => heard().flatMap(({ result }) => (result ? (result.outcome.optionId ?? 'cancelled') : [])),
  };
}

/** A zombie has ended too, and in a container nobody may be there to collect it. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
