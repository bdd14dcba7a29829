import type { NamedFile } from '@/components/api/evidence';
import { groupBy } from '@/lib/util/collections';

export interface Dropped {
  files: NamedFile[];
  /** What the browser may not read, such as a link that leads nowhere. */
  unreadable: string[];
}

const isHidden = (name: string) => name.startsWith('.');

async function entriesIn(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // A browser lists a folder in batches, and ends with an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return entries.filter(({ name }) => !isHidden(name));
    entries.push(...batch);
  }
}

async function filesOf(entry: FileSystemEntry, name: string, unreadable: string[]): Promise<NamedFile[]> {
  try {
    if (entry.isDirectory) {
      const entries = await entriesIn(entry as FileSystemDirectoryEntry);
      const found = entries.map((below) => filesOf(below, `${name}/${below.name}`, unreadable));
      return (await Promise.all(found)).flat();
    }
    const content = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name, content }];
  } catch {
    unreadable.push(name);
    return [];
  }
}

/** Each file has its whole path, from the name of what was dropped: any folder on it may be a host's. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<Dropped> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const unreadable: string[] = [];
  if (!entries.some(({ isDirectory }) => isDirectory)) return { files: chosenFiles(files), unreadable };
  const found = await Promise.all(entries.map((entry) => filesOf(entry, entry.name, unreadable)));
  return { files: found.reduce(beside, []), unreadable };
}

export function chosenFiles(files: FileList | null): NamedFile[] {
  return [...(files ?? [])].flatMap((content) => {
    const name = content.webkitRelativePath || content.name;
    return name.split('/').slice(1).some(isHidden) ? [] : [{ name, content }];
  });
}

/** The folder that a file came in, or else the file itself. */
export const topOf = ({ name }: NamedFile): string => name.replace(/\/.*/s, '');

/** Both, since hosts name their files and folders alike. What comes later under a taken name gets a number. */
export function beside(earlier: NamedFile[], later: NamedFile[]): NamedFile[] {
  const taken = new Set(earlier.map(topOf));
  const added = [...groupBy(later, topOf)].flatMap(([top, files]) => {
    const numbered = (copy: number) =>
      files[0].name === top ? top.replace(/(?<=.)(?=\.)|$/, ` (${copy})`) : `${top} (${copy})`;
    let free = top;
    for (let copy = 2; taken.has(free); copy++) free = numbered(copy);
    taken.add(free);
    return files.map(({ name, content }) => ({ name: free + name.slice(top.length), content }));
  });
  return [...earlier, ...added];
}
