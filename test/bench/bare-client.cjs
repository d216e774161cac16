#!/usr/bin/env node
// The floor of the `burst` scenario: the least that a Node program can do to show a streamed reply. It renders nothing.
const { request } = require('node:http');

const tools = [{ type: 'function', function: { name: 'shell', parameters: { properties: { command: {} } } } }];
const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'Do the task' }], tools });

async function show(response) {
  let unfinished = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const events = (unfinished + chunk).split('\n\n');
    unfinished = events.pop();
    const chunks = events.filter((event) => event.startsWith('data: {')).map((event) => JSON.parse(event.slice(6)));
    process.stdout.write(chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join(''));
  }
}

function onKeys(keys) {
  if (!keys.includes('\r')) process.stdout.write(keys);
  else request(`${process.env.DEVSTATION_BASE_URL}/chat/completions`, { method: 'POST' }, show).end(body);
}

if (process.stdin.isTTY) process.stdin.setRawMode(true).on('data', onKeys);
else console.log('0.0.0');
