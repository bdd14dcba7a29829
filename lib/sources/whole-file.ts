import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';

/** Makes what was written to a file or a folder outlast a power cut. */
function flush(file: string): void {
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function flushFolder(folder: string): void {
  try {
    flush(folder);
  } catch {
    // Windows and some network file systems cannot, and the file is in place by now.
  }
}

/** Has `fill` write a private draft, which then takes the target's place, or else is removed. */
export function replaceFile(target: string, fill: (draft: string) => void): void {
  const draft = path.join(
    path.dirname(target),
    `.${path.basename(target)}.${randomBytes(4).toString('hex')}`,
  );
  fs.writeFileSync(draft, '', { flag: 'wx', mode: 0o600 });
  try {
    fill(draft);
    flush(draft);
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  flushFolder(path.dirname(target));
}

/** Not by write-file-atomic, which takes a short write on a full disk for a whole one. */
export const writeWhole = (file: string, content: string | Uint8Array): void =>
  replaceFile(file, (draft) => fs.writeFileSync(draft, content));

/** For a file that is the user's. It keeps its mode, its owner and the symlinks to it, and stays if it is read-only. */
export function rewriteWhole(file: string, content: string): void {
  const target = fs.realpathSync(file);
  const old = fs.statSync(target);
  fs.accessSync(target, fs.constants.W_OK);
  replaceFile(target, (draft) => {
    fs.writeFileSync(draft, content);
    const { uid, gid } = fs.statSync(draft);
    if (uid !== old.uid || gid !== old.gid) fs.chownSync(draft, old.uid, old.gid);
    fs.chmodSync(draft, old.mode);
  });
}
