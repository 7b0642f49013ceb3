// Where the playground's files come from: its examples, the file chooser and drops.

import { fetched } from "./dom.js";

export type FileMap = Map<string, Uint8Array>;

export const isMaterial = (path: string) => /\.(mtlx|json|gltf|glb|usd[acz]?)$/i.test(path);

const depth = (path: string) => path.split("/").length;
const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** The files that may hold a material, those nearest to the top first. */
export function materialsAmong(files: FileMap): string[] {
  return [...files.keys()].filter(isMaterial).sort((a, b) => depth(a) - depth(b) || a.localeCompare(b));
}

/** Files that are dropped one by one lose their folders. So an absent image is taken by its name alone. */
export function withStandIns(files: FileMap, wanted: string[]): FileMap {
  const standIns = wanted.flatMap((path) => {
    const [only, other] = [...files].filter(([own]) => nameOf(own) === nameOf(path));
    return only && !other ? [[path, only[1]] as const] : [];
  });
  return new Map([...standIns, ...files]);
}

async function read(path: string, file: Blob | Response): Promise<[string, Uint8Array]> {
  return [path, new Uint8Array(await file.arrayBuffer())];
}

export async function readChosen(files: Iterable<File>): Promise<FileMap> {
  return new Map(await Promise.all([...files].map((file) => read(file.name, file))));
}

async function readEntry(entry: FileSystemEntry, into: FileMap): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    into.set(...(await read(entry.fullPath.slice(1), file)));
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    await Promise.all(batch.filter(({ name }) => !name.startsWith(".")).map((own) => readEntry(own, into)));
  }
}

export async function readDropped({ items }: DataTransfer): Promise<FileMap> {
  const dropped: FileMap = new Map();
  // The items last only until the first `await`.
  const readItem = async (item: DataTransferItem) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry) await readEntry(entry, dropped);
    else if (file) dropped.set(...(await read(file.name, file)));
  };
  await Promise.all([...items].map(readItem));
  return dropped;
}

/** The paths in `examples/`, where each folder holds materials, with what they need below it. */
export async function listExamples(): Promise<string[]> {
  return (await (await fetched("examples/index.txt")).text()).trim().split("\n");
}

export const isExample = (path: string) => isMaterial(path) && depth(path) === 2;

/** One example, and all that lies below its folder. */
export async function readExample(example: string, all: string[]): Promise<FileMap> {
  const folder = example.slice(0, example.indexOf("/") + 1);
  const paths = all.filter((path) => path === example || (path.startsWith(folder) && !isExample(path)));
  const load = async (path: string) => read(path.slice(folder.length), await fetched(`examples/${path}`));
  return new Map(await Promise.all(paths.map(load)));
}
