// Where the menu's entries come from. Slow lists load when first wanted, and are read again for the next line.
import { readdirSync } from 'node:fs';
import type { CommandContext } from '../command/command.ts';
import { findCommand, nearestCommand } from '../command/find.ts';
import type { Workspace } from '../host/paths.ts';
import { mentionedPath } from './line.ts';
import { pathSearch } from './match.ts';
import type { Entry, Sources } from './menu.ts';

const MOST_PATHS = 100;

const word = (label: string, summary?: string): Entry => ({ label, summary, insert: `${label} ` });

function folderEntries({ cwd }: Workspace, typed: string): string[] {
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
  const start = typed.slice(folder.length).toLowerCase();
  try {
    return readdirSync(mentionedPath(cwd, folder), { withFileTypes: true })
      .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
      .map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''))
      .sort();
  } catch {
    // What has been typed so far is no folder.
    return [];
  }
}

function pathEntry(path: string): Entry {
  const quote = /\s/.test(path) ? '"' : '';
  return { label: path, insert: `@${quote}${path}${path.endsWith('/') ? '' : `${quote} `}` };
}

async function loadFileSearch({ cwd }: Workspace): Promise<ReturnType<typeof pathSearch>> {
  const { listFiles } = await import('../host/ripgrep.ts');
  return pathSearch(await listFiles(cwd));
}

async function loadConversations(workspace: Workspace): Promise<Entry[]> {
  const { listConversations } = await import('../journal/store.ts');
  return listConversations(workspace)
    .filter(({ archived }) => !archived)
    .map(({ id, title }) => ({ ...word(id, title), sends: true }));
}

function whenWanted<Value>(load: () => Promise<Value>, onLoad: () => void): () => Value | undefined {
  let value: Value | undefined;
  let wanted = false;
  function keep(loaded: Value): void {
    value = loaded;
    onLoad();
  }
  return () => {
    // After a failure the menu only has less to offer.
    if (!wanted) load().then(keep, () => {});
    wanted = true;
    return value;
  };
}

async function loadModels(context: CommandContext): Promise<Entry[]> {
  const names = await (await import('../setup/model-names.ts')).modelNames(context);
  return names.map(({ name, summary }) => ({ ...word(name, summary), sends: true }));
}

export function createSources(current: () => CommandContext, onLoad: () => void): Sources {
  const { commands, workspace } = current();
  const place = (): Workspace => current().session?.agent.workspace ?? workspace;
  const inSession = commands.filter(({ only }) => only !== 'shell');
  const fileSearch = whenWanted(() => loadFileSearch(place()), onLoad);
  const conversations = whenWanted(() => loadConversations(workspace), onLoad);
  const skills = whenWanted(async () => (await import('./skills.ts')).skillEntries(workspace), onLoad);
  const models = whenWanted(() => loadModels(current()), onLoad);

  return {
    slashEntries: () => [...inSession, ...(skills() ?? []).filter(({ name }) => !findCommand(commands, name))],
    nearestName: (typed) => nearestCommand(inSession, typed)?.name,
    argumentsOf(name) {
      const { completes } = findCommand(inSession, name) ?? {};
      if (completes === 'conversation') return conversations() ?? [];
      if (completes === 'model') return models() ?? [];
      if (completes === 'skill') return (skills() ?? []).map(({ name, summary }) => word(name, summary));
      if (completes === 'command') return inSession.map(({ name, summary }) => word(name, summary));
      return Array.isArray(completes) ? completes.map((choice) => word(choice)) : [];
    },
    paths(typed) {
      const search = fileSearch();
      const found = typed && !typed.endsWith('/') ? (search?.(typed, MOST_PATHS) ?? []) : [];
      return [...new Set([...folderEntries(place(), typed), ...found])].slice(0, MOST_PATHS).map(pathEntry);
    },
  };
}
