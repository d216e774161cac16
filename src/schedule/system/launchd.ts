import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type SchedulerFactory, schedulerProgram, xmlText } from './scheduler.ts';

/** An empty calendar means every minute. Without AbandonProcessGroup, launchd would end the runs with the tick. */
const agent = (label: string, command: string[]): string => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${label}</string>
  <key>ProgramArguments</key>
  <array>${command.map((word) => `<string>${xmlText(word)}</string>`).join('')}</array>
  <key>StartCalendarInterval</key><dict/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;

export const launchd: SchedulerFactory = (label, workspace) => {
  const launchctl = schedulerProgram('launchctl', workspace, 'Put /bin on it and try again');
  const path = join(homedir(), 'Library', 'LaunchAgents', `${label}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const isLoaded = (): boolean => launchctl.ask(['print', `${domain}/${label}`]).ok;

  function unregister(): void {
    if (isLoaded()) launchctl.tell(['bootout', `${domain}/${label}`]);
    rmSync(path, { force: true });
  }

  function register(command: string[]): void {
    const text = agent(label, command);
    if (existsSync(path) && readFileSync(path, 'utf8') === text && isLoaded()) return;
    unregister();
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o644 });
    launchctl.tell(['bootstrap', domain, path]);
  }

  return { name: 'launchd', register, unregister };
};
