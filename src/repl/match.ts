/** Whether the letters come in this order in `text`, from place `from` on. */
export function inOrder(letters: string, text: string, from = 0): boolean {
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}

/** Lower is better. */
function fit(typed: string, path: string): number {
  const name = path.lastIndexOf('/') + 1;
  if (path.startsWith(typed, name)) return 0;
  if (path.includes(typed)) return 1;
  return inOrder(typed, path, name) ? 2 : 3;
}

/**
 * Finds the paths that hold the typed letters in order: the closest first, then the shortest.
 * It builds no index, since fuzzysort's took 0.4 s and 100 MB for 50,000 paths.
 */
export function pathSearch(paths: string[]): (typed: string, most: number) => string[] {
  const sorted = paths.toSorted((a, b) => a.length - b.length).map((path) => ({ path, lower: path.toLowerCase() }));
  return (typed, most) => {
    const letters = typed.toLowerCase();
    const byFit: string[][] = [[], [], [], []];
    for (const { path, lower } of sorted) if (inOrder(letters, lower)) byFit[fit(letters, lower)]?.push(path);
    return byFit.flatMap((found) => found.slice(0, most)).slice(0, most);
  };
}
