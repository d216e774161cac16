import { existsSync } from 'node:fs';
import { attempt } from '../attempt.ts';
import { ensureStateFolder, isInside } from '../paths.ts';
import { realPath } from '../real-path.ts';
import { findProgram } from '../shell/programs.ts';
import type { Backend, Resources } from './backend.ts';
import { cacheAccess, cachesInHome, cachesToLayer } from './caches.ts';
import { createGuards, FOR_THE_MODEL } from './guards.ts';
import { findBubblewrap, launchSupervisor } from './launch.ts';
import { hostSockets, systemRules } from './mounts.ts';
import { makeNamespaces, type Namespaces } from './namespaces.ts';
import { createPatrol, type Watched } from './patrol.ts';
import { findRepositories } from './repositories.ts';
import { layOut, type Profile, ruleAt, rulesFor, rulesOf } from './rules.ts';

type Instance = Watched & { covers(socket: string): boolean };

const LOST = 'A protected file was replaced from outside, so the sandbox restarted and its background jobs ended.';
const SOCKETS_FRESH_MS = 500;

/** One long-lived sandbox for each profile in use, started again whenever what it guards has changed. */
export function createBubblewrap(resources: Resources): Backend {
  const { workspace, conversationId, scratch, savedHome } = resources;
  const instances = new Map<string, Instance>();
  let all: Instance[] = [];
  let namespaces: Namespaces | undefined;
  let repositories: string[] = [];
  let sockets = { at: Number.NEGATIVE_INFINITY, paths: [] as string[] };
  let queue: Promise<unknown> = Promise.resolve();
  const notes: string[] = [];
  let hasState = false;
  const patrol = createPatrol(
    () => all,
    (found) => {
      notes.push(...found);
      attempt(() => resources.notify?.(found.join(' ').replaceAll(FOR_THE_MODEL, ' If it is yours, move it back.')));
    },
  );

  /** Later ones in the workspace are taken for the commands' own. */
  function currentSockets(): string[] {
    if (Date.now() - sockets.at < SOCKETS_FRESH_MS) return sockets.paths;
    const isHosts = (path: string): boolean =>
      !isInside(workspace.root, path) || sockets.at < 0 || sockets.paths.includes(path);
    sockets = { paths: hostSockets().filter(isHosts), at: Date.now() };
    return sockets.paths;
  }

  async function startInstance(profile: Profile): Promise<Instance> {
    const caches =
      savedHome && profile.write ? cachesInHome(savedHome) : cacheAccess(workspace, scratch, namespaces?.layered ?? []);
    const own = rulesFor(resources, profile, repositories);
    const sockets = currentSockets();
    const layout = layOut([...systemRules(scratch), ...own, ...caches.rules, ...rulesOf('hide', sockets)]);
    // An approved git command may check out a protected path, or create the repository.
    const guards = createGuards(
      resources,
      own,
      layout,
      (path) => !profile.write || (profile.git && !path.includes('/.git/')),
    );
    const supervisor = await launchSupervisor(resources, {
      layout,
      network: profile.network,
      env: caches.env,
      namespaces,
    });
    const known = new Set(sockets);
    const shown = layout.rules.filter(({ access }) => access === 'show').map(({ path }) => realPath('/', path));
    const isOutOfSight = (path: string): boolean =>
      ruleAt(layout.rules, path)?.access === 'hide' && !shown.some((folder) => isInside(folder, path));
    const covers = (socket: string): boolean => known.has(socket) || isOutOfSight(realPath('/', socket));
    const instance = { supervisor, guards, covers, hasJobs: false };
    all.push(instance);
    return instance;
  }

  /** A replaced sandbox stays for its background jobs, unless they could now write to a protected file. */
  async function closeOutdated(): Promise<void> {
    for (const instance of all) {
      const lost = instance.guards.state() === 'lost';
      if (!lost && [...instances.values()].includes(instance)) continue;
      const busy = await instance.supervisor.isBusy();
      if (busy && lost) notes.push(LOST);
      if (lost || !busy) await instance.supervisor.close();
    }
    all = all.filter(({ supervisor, hasJobs }) => supervisor.alive || hasJobs);
  }

  async function instanceFor(profile: Profile): Promise<Instance> {
    const key = `${profile.write} ${profile.git} ${profile.network}`;
    const instance = instances.get(key);
    if (instance?.supervisor.alive && instance.guards.state() === 'current' && currentSockets().every(instance.covers))
      return instance;
    instances.delete(key);
    await closeOutdated();
    const fresh = await startInstance(profile);
    instances.set(key, fresh);
    return fresh;
  }

  return {
    async open(profile) {
      const bwrap = findBubblewrap(workspace);
      // It is hidden, and only what exists can be. Appearing later, it would cost a new sandbox.
      if (existsSync(workspace.state)) attempt(() => ensureStateFolder(workspace, 'checkpoints'));
      const making =
        findProgram('nsenter', workspace) && makeNamespaces(bwrap, savedHome ? [] : cachesToLayer(workspace), scratch);
      // Repositories that commands make later stay theirs to change and delete.
      repositories = findRepositories(workspace.root);
      namespaces = (await making) || undefined;
      try {
        await instanceFor(profile);
      } catch (error) {
        if (!namespaces) throw error;
        // Some systems allow one user namespace but not one inside another.
        namespaces.close();
        namespaces = undefined;
        await instanceFor(profile);
      }
    },
    start(launch, profile) {
      const started = queue.then(async () => {
        // Otherwise our own first log would look like a command's doing.
        if (!hasState) ensureStateFolder(workspace, 'sessions', conversationId);
        hasState = true;
        const instance = await instanceFor(profile);
        function settle(): string[] {
          instance.hasJobs = !instance.supervisor.isEmpty;
          return [...notes.splice(0), ...instance.guards.enforce()];
        }
        return { job: instance.supervisor.start(launch), settle };
      });
      queue = started.catch(() => {});
      return started;
    },
    patrol,
    async close() {
      await queue;
      // First, so that the wait for the kernel to take them down is not ours.
      namespaces?.close();
      namespaces = undefined;
      await patrol.close();
    },
  };
}
