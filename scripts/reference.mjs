// Prints docs/commands.md from the built program's own command records.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const bin = fileURLToPath(new URL('../dist/devstation.cjs', import.meta.url));
const commands = JSON.parse(execFileSync(process.execPath, [bin, 'help', '--json']));

const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;
const label = ({ name, short, value }) => code(`${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`);
const names = (flags) => flags.map(({ name }) => code(`--${name}`)).join(', ');
const includes = (flags, flag) => flags.some(({ name, summary }) => name === flag.name && summary === flag.summary);
const turnFlags = commands.find(({ name }) => name === 'session').flags;

/** Turn flags are explained once, so a command names only those that it has, or those that it lacks. */
function sharedFlags(flags) {
  const shared = turnFlags.filter((flag) => includes(flags, flag));
  if (shared.length <= turnFlags.length / 2) return names(shared);
  const lacking = turnFlags.filter((flag) => !flags.some(({ name }) => name === flag.name));
  return `[Turn flags](#turn-flags)${lacking.length > 0 ? ` except ${names(lacking)}` : ''}`;
}

function row({ name, aliases = [], args, summary, only, flags = [] }) {
  const prefix = only === 'session' ? '/' : '';
  const own = flags.filter((flag) => !includes(turnFlags, flag)).map((flag) => `${label(flag)}: ${flag.summary}`);
  const also = aliases.map((alias) => `. Also ${code(prefix + alias)}`).join('');
  const usage = code([prefix + name, args].filter(Boolean).join(' ')) + (only === 'shell' ? ' †' : '');
  return `| ${usage} | ${summary}${also} | ${[sharedFlags(flags), ...own].filter(Boolean).join('<br>')} |`;
}

const groups = [...new Set(commands.map(({ group }) => group))].map((group) => {
  const rows = commands.filter((command) => command.group === group).map(row);
  return `## ${group}\n\n| Command | What it does | Flags |\n|-|-|-|\n${rows.join('\n')}`;
});

console.log(`# Commands

Each works as \`devstation NAME\` and, in the session, as \`/NAME\`. One shown with a slash is for the session only, and
one with † for the shell only. \`[id]\` takes a conversation's id or a unique start of it; the default is the current or
latest one. Every command takes \`-C <dir>\`, \`--json\`, \`--output json|human\` and \`-h\`.

\`npm run reference\` writes this page from \`commands/registry.ts\`.

${groups.join('\n\n')}

## Turn flags

| Flag | Meaning |
|-|-|
${turnFlags.map((flag) => `| ${label(flag)} | ${flag.summary} |`).join('\n')}`);
