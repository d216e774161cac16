// What this computer can run.
import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { UserError } from '../../host/errors.ts';
import { formatBytes } from './bytes.ts';

const BINARIES: Record<string, string> = {
  'darwin-arm64': 'mac-arm64-metal',
  'darwin-x64': 'mac-x64',
  'linux-arm64': 'linux-arm64',
  'linux-x64': 'linux-x64',
  'win32-arm64': 'win-arm64',
  'win32-x64': 'win-x64',
};
const GRAPHICS_DRIVERS = ['/dev/dri/renderD128', '/dev/nvidia0', 'C:\\Windows\\System32\\vulkan-1.dll'];
/** The engine itself and the smallest useful window. */
const LEAST_OVERHEAD = 0.5e9;

export const SMALLER_MODEL = 'Close other programs, or choose a smaller model with `devstation login local`';

/** A container's limit counts. */
export const memoryBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

const hasVulkan = (): boolean =>
  process.arch === 'x64' && process.platform !== 'darwin' && GRAPHICS_DRIVERS.some((path) => existsSync(path));

/** The engine's builds for this computer. Vulkan drives any maker's card at a fraction of the size of CUDA. */
export function engineBinaries(): string[] {
  const system = `${process.platform}-${process.arch}`;
  const binary = BINARIES[system];
  if (!binary) throw new UserError('engine', `The embedded engine has no build for ${system}. Use Ollama instead.`);
  return hasVulkan() ? [binary, `${binary}-vulkan`] : [binary];
}

/** Refuses a model that cannot fit even on an idle computer. */
export function requireMemory(name: string, bytes: number): void {
  const needed = bytes + LEAST_OVERHEAD;
  // Only the engine can ask a graphics card for its size, so it is given the benefit of the doubt.
  if (needed <= memoryBytes() * (hasVulkan() ? 3 : 1)) return;
  throw new UserError(
    'memory',
    `${name} needs at least ${formatBytes(needed)} of memory and this computer has ${formatBytes(memoryBytes())}. ` +
      'Choose a smaller model with `devstation login local`.',
  );
}
