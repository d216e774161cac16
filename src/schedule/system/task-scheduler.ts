import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { schedulesFolder } from '../quiet.ts';
import { type SchedulerFactory, schedulerProgram, xmlText } from './scheduler.ts';

/** A Windows path has no quotes in it, but a final backslash would escape the closing one. */
const quote = (word: string): string => `"${word.replace(/\\$/, '\\\\')}"`;

/** The defaults would stop it on battery, and a console program would flash a window each minute without conhost. */
const task = (line: string): string => `\ufeff<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec>
      <Command>%SystemRoot%\\System32\\conhost.exe</Command>
      <Arguments>--headless ${xmlText(line)}</Arguments>
    </Exec>
  </Actions>
</Task>
`;

export const taskScheduler: SchedulerFactory = (label, workspace) => {
  const schtasks = schedulerProgram('schtasks.exe', workspace, 'Put System32 on it and try again');
  return {
    name: 'Task Scheduler',
    register(command) {
      // It replaces %NAME% with a variable, and has no way to escape that.
      const unsafe = command.find((word) => /%[^%\\]+%/.test(word));
      if (unsafe) throw new UserError('scheduler', `Task Scheduler would read a variable into ${unsafe}. Rename it.`);
      const path = join(schedulesFolder(), 'task.xml');
      writeFileSync(path, task(command.map(quote).join(' ')), 'utf16le');
      try {
        schtasks.tell(['/Create', '/F', '/TN', label, '/XML', path]);
      } finally {
        rmSync(path);
      }
    },
    unregister() {
      if (schtasks.ask(['/Query', '/TN', label]).ok) schtasks.tell(['/Delete', '/F', '/TN', label]);
    },
  };
};
