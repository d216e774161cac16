import './ready.mjs';

// npm moves to the checkout; the user means the folder they typed the command in.
process.chdir(process.env.INIT_CWD ?? '.');
// Otherwise every npm that the agent runs would take this checkout for its project.
for (const name of Object.keys(process.env)) if (/^npm_/.test(name)) delete process.env[name];
await import('../dist/devstation.cjs');
