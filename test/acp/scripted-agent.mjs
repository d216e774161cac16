// An agent that follows a script, faults included, and logs what it is sent. It uses no protocol library.
//   { say }  { update }  { raw }  { write: [path, text] }  { ask: toolCall, allowed?: steps }  { run: argv }
//   { orphan }  { hang }  { until: path }  { die }  { stop: reason }  { error }
import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [scriptPath, logPath] = process.argv.slice(2);
const sessionId = 'only';
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const modes = { currentModeId: 'ask', availableModes: ['ask', 'plan', 'bypass'].map((id) => ({ id, name: id })) };
const log = (entry) => appendFileSync(logPath, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId, update } });
let onAnswer;

async function ask({ ask: call, allowed = [] }) {
  const toolCall = { toolCallId: `call-${Math.random()}`, title: 'A call', ...call };
  update({ sessionUpdate: 'tool_call', ...toolCall });
  send({ id: 0, method: 'session/request_permission', params: { sessionId, toolCall, options } });
  const { outcome } = await new Promise((resolve) => (onAnswer = resolve));
  if (outcome.outcome === 'cancelled') return { result: { stopReason: 'cancelled' } };
  const isAllowed = outcome.optionId.startsWith('allow');
  if (isAllowed) await follow(allowed);
  update({
    sessionUpdate: 'tool_call_update',
    toolCallId: toolCall.toolCallId,
    status: isAllowed ? 'completed' : 'failed',
  });
}

async function take(step) {
  if (step.say) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
  if (step.update) update(step.update);
  if (step.raw) console.log(step.raw);
  if (step.write) writeFileSync(...step.write);
  if (step.run) log({ method: 'ran', stderr: String(spawnSync(process.execPath, step.run).stderr) });
  if (step.orphan) log({ method: 'orphan', pid: spawn('sleep', ['600'], { stdio: 'inherit' }).pid });
  if (step.hang) await sleep(600_000);
  while (step.until && !existsSync(step.until)) await sleep(10);
  if (step.die) {
    console.error(step.die);
    process.exit(3);
  }
  if (step.stop) return { result: { stopReason: step.stop } };
  return step.ask ? ask(step) : step.error && { error: step.error };
}

async function follow(steps) {
  for (const step of steps) {
    const ending = await take(step);
    if (ending) return ending;
  }
  return { result: { stopReason: 'end_turn' } };
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, result } = JSON.parse(line);
  log(JSON.parse(line));
  if (result) onAnswer(result);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  if (method === 'session/new') send({ id, result: { sessionId, modes } });
  if (method === 'session/set_mode') send({ id, result: {} });
  if (method !== 'session/prompt') return;
  const earlier = readFileSync(logPath, 'utf8').split('"method":"session/prompt"').length - 2;
  send({ id, ...(await follow(JSON.parse(readFileSync(scriptPath, 'utf8'))[earlier] ?? [{ say: 'No more.' }])) });
});
