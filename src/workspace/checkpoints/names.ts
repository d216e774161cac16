// Paths from the workspace root, with forward slashes. The root is ''.

export function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(0, slash)), path.slice(slash + 1)];
}

export const childPath = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);
