import type { NamedFile } from '@/components/api/evidence';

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

async function filesBelow(entries: FileSystemEntry[], above: string): Promise<NamedFile[]> {
  const found = entries.map(async (entry) => {
    const name = above + entry.name;
    if (entry.isDirectory) return filesBelow(await entriesIn(entry as FileSystemDirectoryEntry), `${name}/`);
    const content = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name, content }];
  });
  return (await Promise.all(found)).flat();
}

/** A subfolder names a host, so the name of a folder that is dropped alone is left out. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<NamedFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenFiles(files);
  const [first, second] = entries;
  return filesBelow(second ? entries : await entriesIn(first as FileSystemDirectoryEntry), '');
}

export function chosenFiles(files: FileList | null): NamedFile[] {
  return [...(files ?? [])].flatMap((content) => {
    const below = content.webkitRelativePath.split('/').slice(1);
    return below.some(isHidden) ? [] : [{ name: below.join('/') || content.name, content }];
  });
}
