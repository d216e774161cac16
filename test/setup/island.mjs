// Runs inside a network namespace: starts servers on the usual local ports, then the program.
import { spawn } from 'node:child_process';
import { startModelServer } from '../support/model-server.mjs';

const [servers, ...command] = process.argv.slice(2);
const reply = ({ body }) => ({ text: `Hello from ${body.model}` });
for (const [port, routes] of Object.entries(JSON.parse(servers))) {
  await startModelServer(Array(9).fill(reply), { port: Number(port), routes });
}
spawn(process.execPath, command, { stdio: 'inherit' }).on('exit', (code) => process.exit(code));
