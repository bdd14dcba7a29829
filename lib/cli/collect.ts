import { Option, type Command } from 'commander';
import { addProbeOptions } from './cluster-options';
import { scriptFor, type ProbeOptions } from './collector';
import { EXIT } from './diagnose';
import type { DashboardOptions } from './dashboard';
import { parseOrigin } from './origin';
import type { Destination } from './report-destination';
import type { SshHost } from '@/lib/sources/ssh-hosts';

interface CollectOptions extends DashboardOptions, ProbeOptions {
  inventory?: string;
  sudo?: boolean;
  output?: string;
  into?: string;
}

async function hostsFrom(typed: string[], inventory: string | undefined): Promise<SshHost[]> {
  const { inventoryHosts, typedHost } = await import('@/lib/sources/ssh-hosts');
  const hosts = [
    ...typed.map(typedHost),
    ...(inventory === undefined ? [] : await inventoryHosts(inventory)),
  ];
  if (hosts.length === 0) throw new Error('Name the hosts, or give an Ansible inventory with -i.');
  // Each host is asked once. The inventory comes last, and so its address for a name wins.
  return [...new Map(hosts.map((host) => [host.name, host])).values()];
}

async function destinationFrom({ output, into, ...dashboard }: CollectOptions): Promise<Destination> {
  const { openDashboard, openFolder } = await import('./report-destination');
  if (output) return openFolder(output);
  if (into) return openDashboard(into, dashboard, process.env);
  throw new Error('Say where the reports go: -o FOLDER, or --into CLUSTER for the running dashboard.');
}

async function collect(typed: string[], options: CollectOptions): Promise<void> {
  const hosts = await hostsFrom(typed, options.inventory);
  const { default: which } = await import('which');
  if (!(await which('ssh', { nothrow: true }))) throw new Error('There is no ssh on PATH. Install OpenSSH.');
  const destination = await destinationFrom(options);
  const script = await scriptFor(options, destination.script);
  const { collectHosts } = await import('./collect-hosts');
  const hasAll = await collectHosts(hosts, { script, sudo: options.sudo ?? false }, destination);
  process.exitCode = hasAll ? EXIT.clean : EXIT.unusable;
}

export function addCollectCommand(program: Command): void {
  const command = program
    .command('collect')
    .description('run the collector on hosts, over your own ssh')
    .argument('[hosts...]', '[user@]host, as you would give it to ssh')
    .option('-i, --inventory <file>', 'also every host of this Ansible inventory')
    .option('--sudo', 'run it with sudo, which must not need a password')
    .addOption(
      new Option('-o, --output <folder>', 'write <folder>/<host>/report.txt').conflicts([
        'into',
        'url',
        'dataDir',
      ]),
    )
    .option('--into <cluster>', 'add the reports to this cluster in the running dashboard')
    .option('--url <url>', "the dashboard's URL; its login token goes in PLUMBLINE_TOKEN", parseOrigin)
    .option('--data-dir <folder>', 'find the dashboard through this data folder, as given to serve');
  addProbeOptions(command).action(collect);
}
