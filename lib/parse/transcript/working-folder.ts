import { fileShownBy, type Command } from './command';

/** Red Hat's prompt shows only the last part of the folder. These names occur in one place. */
const BY_LAST_PART = new Map([
  ['manifests', '/etc/kubernetes/manifests'],
  ['net.d', '/etc/cni/net.d'],
  ['cbr0', '/var/lib/cni/networks/cbr0'],
]);

const isRelative = (path: string) => !/^[/~$]|^\.\./.test(path);

/** The folder that a prompt shows, where it tells which that is. */
export const folderShown = (shown: string): string | undefined =>
  shown.startsWith('/') ? shown : BY_LAST_PART.get(shown);

function withAbsolutePaths(command: Command, folder: string): Command {
  const { program, args } = command;
  const absolute = (path: string) => `${folder}/${path}`.replace(/\/+(\.(\/|$))?/g, '/').replace(/\/$/, '');
  if (program === 'ls') {
    const operands = args.filter((word) => !word.startsWith('-'));
    const paths =
      operands.length === 0 ? [folder] : operands.map((path) => (isRelative(path) ? absolute(path) : path));
    return { ...command, args: [...args.filter((word) => word.startsWith('-')), ...paths] };
  }
  const file = fileShownBy(command);
  return file && isRelative(file)
    ? { ...command, args: args.with(args.lastIndexOf(file), absolute(file)) }
    : command;
}

/** Follows `cd` through one command line, and gives the files that it lists or shows their whole paths. */
export function runIn(start: string | undefined, typed: Command[]): { commands: Command[]; folder?: string } {
  let folder = start;
  const commands = typed.flatMap((command) => {
    if (command.remote || command.contained) return command;
    if (command.program !== 'cd') return folder ? withAbsolutePaths(command, folder) : command;
    const [target = '~'] = command.args;
    folder = isRelative(target) ? folder && `${folder}/${target}` : folderShown(target);
    return typed.length > 1 ? [] : command;
  });
  return { commands, folder };
}
