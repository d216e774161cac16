const MB = 2 ** 20;

/** docs/limits.md states each of these. */
export const LIMITS = {
  /** A file that a command changes. */
  fileBytes: 16 * MB,
  /** A file that a file tool changes, or that undo would replace. */
  editedFileBytes: 256 * MB,
  /** Copies for a snapshot, and as many again for the turn's changes. */
  copiedBytes: 256 * MB,
  copiedFiles: 20_000,
  listedNames: 300_000,
  /** Each needs a look of its own, unlike a tracked one. */
  untrackedFiles: 100_000,
  snapshotMs: 10_000,
  watchedFolders: 10_000,
  storeBytes: 1024 * MB,
};

const SMALL_FILE = MB / 4;
const SMALL_FOLDER = 200;

/** The last quarter is kept for small folders, as it is for small files below. */
export const hasRoomFor = (names: number, untrackedSoFar: number): boolean =>
  untrackedSoFar + names <= LIMITS.untrackedFiles * (names > SMALL_FOLDER ? 0.75 : 1);

/** Grants room for a copy of that many bytes, or refuses it. */
export type Budget = (size: number) => boolean;

/** The last quarter is kept for small files, so that data and logs cannot crowd out source code. */
export function createBudget(): Budget {
  let bytes = 0;
  let files = 0;
  return (size) => {
    const room = LIMITS.copiedBytes * (size > SMALL_FILE ? 0.75 : 1);
    if (bytes + size > room || files >= LIMITS.copiedFiles) return false;
    bytes += size;
    files++;
    return true;
  };
}
