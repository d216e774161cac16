/** What decides devstation's own behaviour and permissions, from the workspace root. Changing it is critical. */
export const SETTINGS_PATHS = ['.devstation', '.mcp.json'];

/**
 * Files and folders, from the workspace root, whose content runs later outside the sandbox with no command from the
 * user, or steers devstation. The sandbox keeps them read-only and the file tools ask.
 */
export const PROTECTED_PATHS = [
  '.git',
  ...SETTINGS_PATHS,
  // Git hooks that live in the tree.
  '.husky',
  '.githooks',
  '.pre-commit-config.yaml',
  'lefthook.yml',
  '.lefthook.yml',
  // Run on entering or opening the folder.
  '.envrc',
  '.vscode',
  '.idea',
  // Skills, and the hooks of other assistants.
  '.agents',
  '.claude',
  '.codex',
  '.cursor',
  '.gemini',
];

/** The same, from the home folder, for when the workspace holds it. */
export const HOME_PROTECTED_PATHS = [
  '.profile',
  '.bashrc',
  '.bash_profile',
  '.bash_login',
  '.bash_logout',
  '.zshenv',
  '.zprofile',
  '.zshrc',
  '.gitconfig',
  '.config',
  '.local/bin',
  'Library/LaunchAgents',
];
