import { isGlob, isUnknown } from '../marks.ts';
import { byName } from './behaviour.ts';
import type { Options } from './options.ts';

export type GitAction =
  | 'read'
  | 'unproven'
  | 'edit'
  | 'write'
  | 'fetch'
  | 'query'
  | 'configure'
  | 'push'
  | 'force'
  | 'discard'
  | 'discardCheckout'
  | 'credentials';

type Subcommand = {
  valued?: string;
  action: GitAction | ((options: Options, isFile: (word: string) => boolean) => GitAction);
};

/** Chooses by the first operand; `''` stands for none. */
function byVerb(verbs: Record<string, GitAction>, otherwise: GitAction): (options: Options) => GitAction {
  const actions = byName(verbs);
  return ({ operands }) => actions.get(operands[0] ?? '') ?? otherwise;
}

const discardsWith = (names: string): Subcommand => ({ action: ({ has }) => (has(names) ? 'discard' : 'write') });

const LISTING = '-l --list --contains --no-contains --merged --no-merged --points-at';
const REF_FORMAT = '--sort --format';
const MESSAGE = '-m --message --author --date';

/** Any other operand is the name of a new branch or tag. */
const onlyLists = ({ operands, has, surelyHas }: Options): boolean =>
  operands.length === 0 || (surelyHas(LISTING) && !has('--no-list --no-points-at'));

export const GIT_SUBCOMMANDS = byName<Subcommand>({
  'log show diff whatchanged shortlog rev-list': {
    valued: '-S -G -n --grep --author --since --until --output',
    action: 'read',
  },
  'status blame annotate describe rev-parse ls-files ls-tree cat-file show-ref show-branch for-each-ref merge-base': {
    action: 'read',
  },
  'name-rev diff-tree diff-files diff-index range-diff cherry count-objects check-ignore check-attr version': {
    action: 'read',
  },
  grep: {
    valued: '-e -A -B -C',
    action: ({ has }) => (has('-O -f --open-files-in-pager --no-index --untracked') ? 'unproven' : 'read'),
  },
  branch: {
    valued: REF_FORMAT,
    action(options) {
      const { has } = options;
      if (has('-u --set-upstream-to --unset-upstream --edit-description')) return 'configure';
      const changes = has('-d -D -m -M -c -C -f --delete --move --copy --force');
      return changes || !onlyLists(options) ? 'write' : 'read';
    },
  },
  tag: {
    valued: `${REF_FORMAT} ${MESSAGE}`,
    action: (options) => (options.has('-d --delete') || !onlyLists(options) ? 'write' : 'read'),
  },
  config: {
    action({ has, operands }) {
      const reads = has('-l --list --get --get-all --get-regexp') || /^(get|list)$/.test(operands[0] ?? '');
      const readsOne =
        operands.length === 1 && operands[0] !== 'edit' && !has('-e --edit --unset --unset-all --remove-section');
      // The personal config can hold tokens, so only a harmless key is proven.
      const isHarmless = operands.length === 1 && /^(user|core|branch|init)\.[\w.]+$/.test(operands[0] ?? '');
      if (!reads && !readsOne) return 'configure';
      return isHarmless && !has('-f --file --blob --unset-all -e --edit') ? 'read' : 'unproven';
    },
  },
  remote: { action: byVerb({ ' get-url': 'read', show: 'query', 'update prune': 'fetch' }, 'configure') },
  stash: { valued: MESSAGE, action: byVerb({ 'list show': 'read', 'drop clear': 'discard' }, 'write') },
  reflog: { action: byVerb({ 'expire delete drop write': 'write' }, 'read') },
  notes: { action: byVerb({ ' list show': 'read' }, 'write') },
  'symbolic-ref': { action: ({ has, operands }) => (operands.length > 1 || has('-d --delete') ? 'write' : 'read') },
  worktree: {
    action({ has, operands: [verb] }) {
      if (verb === 'remove' && has('-f --force')) return 'discardCheckout';
      return verb === 'list' ? 'read' : 'configure';
    },
  },
  submodule: {
    action({ has, operands: [verb = 'status'] }) {
      if (/^(deinit|update)$/.test(verb) && has('-f --force')) return 'discardCheckout';
      return /^(status|summary|foreach)$/.test(verb) ? 'unproven' : 'configure';
    },
  },
  lfs: { action: byVerb({ 'pull fetch': 'fetch', push: 'push', 'install uninstall': 'configure' }, 'unproven') },
  apply: {
    action({ has }) {
      if (has('--index --cached -3 --3way')) return 'write';
      return has('--check --stat --numstat') ? 'unproven' : 'edit';
    },
  },
  clean: {
    valued: '-e --exclude',
    action: ({ has, surelyHas }) => (surelyHas('-n --dry-run') && !has('--no-dry-run') ? 'read' : 'discard'),
  },
  reset: discardsWith('--hard --merge'),
  'read-tree': discardsWith('-u'),
  'checkout-index': discardsWith('-f --force'),
  switch: { ...discardsWith('-f --force --discard-changes'), valued: '-c -C' },
  rm: { action: ({ has }) => (has('-f --force') && !has('--cached') ? 'discard' : 'write') },
  restore: {
    valued: '-s --source',
    action: ({ has, surelyHas }) => (surelyHas('-S --staged') && !has('-W --worktree') ? 'write' : 'discard'),
  },
  checkout: {
    valued: '-b -B --orphan',
    action({ has, operands, beforeDashes = operands.length }, isFile) {
      const namesFiles = operands.length > Math.min(beforeDashes, 1);
      const mayBeFile = (word: string): boolean =>
        /^[.:]|[*?]|\/$/.test(word) || isGlob(word) || isUnknown(word) || isFile(word);
      const discards = has('-f -p --force --patch --ours --theirs --pathspec-from-file');
      return discards || namesFiles || (!has('-b -B') && operands.some(mayBeFile)) ? 'discard' : 'write';
    },
  },
  'commit merge cherry-pick revert': { valued: MESSAGE, action: 'write' },
  'add stage mv rebase am bisect gc prune repack update-ref update-index replace filter-branch filter-repo': {
    action: 'write',
  },
  'fetch pull': { action: 'fetch' },
  'clone ls-remote': { action: 'query' },
  'init sparse-checkout maintenance': { action: 'configure' },
  'push send-pack': {
    valued: '-o --push-option',
    action({ has, operands }) {
      const forces = has('-f -d --force --force-with-lease --mirror --delete --prune');
      return forces || operands.some((ref) => /^[+:]/.test(ref)) ? 'force' : 'push';
    },
  },
  'credential credential-store credential-cache': { action: 'credentials' },
});
