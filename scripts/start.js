// Runs `plumbline serve` in this process. Arguments: the folder that the CLI was built into, then its flags.
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const [node, , folder, ...flags] = process.argv;
const cli = path.resolve(folder, 'cli.js');

// npm moves to the package's root, but relative paths in flags mean the folder that the user was in.
process.chdir(process.env.INIT_CWD ?? '.');
process.argv = [node, cli, 'serve', ...flags];

// npm passes a signal on only to its shell, and dash ends without passing it to us.
const parent = process.ppid;
setInterval(() => {
  if (process.ppid !== parent) process.kill(process.pid, 'SIGTERM');
}, 200).unref();

await import(pathToFileURL(cli).href);
