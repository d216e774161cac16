// Commands and MCP servers can read `.env`, as tests and dev servers must. What they print of it is masked, except in
// the step for which the user approved reading the file.
import type { Workspace } from '../../host/paths.ts';
import type { Extension } from '../extension.ts';

// By then the request is on its way, and an answer that comes at once has cost nothing.
const SEARCH_DELAY_MS = 200;

/** `refresh` must have resolved before anything runs whose output is kept. */
export function fileSecrets({ root }: Workspace): Extension & { refresh(): Promise<void> } {
  let files: typeof import('./credential-files.ts') | undefined;
  let search: Promise<string[]> | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function refresh(): Promise<void> {
    files ??= await import('./credential-files.ts');
    search ??= files.searchCredentialFiles(root);
    files.recheck(await search);
  }

  return {
    refresh,
    turnStarted() {
      search = undefined;
      timer = setTimeout(refresh, SEARCH_DELAY_MS).unref();
    },
    beforeStep: () => files?.conceal(),
    beforeAgent: refresh,
    async beforeTool({ verdict: { reveals } }) {
      await refresh();
      if (reveals) files?.reveal(reveals);
    },
    async afterTool({ verdict }) {
      // Making a credential file by name is critical.
      if (verdict.risk === 'critical') search = undefined;
      await refresh();
      return undefined;
    },
    async turnEnding() {
      clearTimeout(timer);
      files?.conceal();
    },
  };
}
