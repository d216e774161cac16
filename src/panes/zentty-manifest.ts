import { homedir } from 'node:os';
import { join } from 'node:path';

/** Zentty matches status reports to the manifest by this name. */
export const AGENT_NAME = 'devstation';

const sessionIdPattern = '^[a-z][a-z0-9]{5}$';

export const MANIFEST = {
  schemaVersion: 1,
  id: 'devstation',
  displayName: AGENT_NAME,
  binaries: ['devstation'],
  family: 'canonical',
  resume: { command: 'devstation resume {sessionId}', sessionIdPattern },
  fork: { command: 'devstation fork {sessionId} --open', sessionIdPattern },
};

export const manifestPath = (): string => join(homedir(), '.config', 'zentty', 'agents', 'devstation.json');
