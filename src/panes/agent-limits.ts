// What is typed into a pane runs as the user, who can answer approvals. So the agent types only into panes that it
// opened itself, and everything in those counts as the agent's command.
import { existsSync, readFileSync } from 'node:fs';
import { descendsFrom, isMarked } from '../control/caller.ts';
import { writeJsonFile } from '../host/json-file.ts';
import type { Place } from './place.ts';
import { panesFolder, presences } from './presence.ts';

/** Named like the marker of every job, so `answer`, `send` and `pause` refuse there. */
export const PANE_MARKER = 'DEVSTATION_JOB_PANE';
const REMEMBERED = 200;

export const isAgent = (): boolean => isMarked() || presences().some(({ pid }) => descendsFrom(pid));

const openedPath = (): string => panesFolder('opened.json');
const opened = (): string[] => (existsSync(openedPath()) ? JSON.parse(readFileSync(openedPath(), 'utf8')) : []);

export function rememberAgentPane({ server }: Place, pane: string): void {
  writeJsonFile(openedPath(), [...opened(), `${server} ${pane}`].slice(-REMEMBERED));
}

export const isAgentPane = ({ server }: Place, pane: string): boolean => opened().includes(`${server} ${pane}`);
