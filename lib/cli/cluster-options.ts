import { InvalidArgumentError, type Command } from 'commander';

type Flag = [flags: string, description: string];

const CLUSTER_OPTIONS: Flag[] = [
  ['--config <file>', 'settings file (default: plumbline.yaml, if it is in this folder)'],
  ['--kubeconfig <file>', 'kubeconfig (default: KUBECONFIG, else ~/.kube/config)'],
  ['--context <name>', 'context, or cluster of the settings file (default: the current context)'],
  ['--etcd-endpoints <urls>', "etcd's client URLs, separated by commas (default: ETCDCTL_ENDPOINTS)"],
  ['--etcd-cacert <file>', "CA of etcd's certificates (default: ETCDCTL_CACERT)"],
  ['--etcd-cert <file>', 'client certificate for etcd (default: ETCDCTL_CERT)'],
  ['--etcd-key <file>', 'key of that certificate (default: ETCDCTL_KEY)'],
  ['--flannel-prefix <prefix>', "flannel's prefix in etcd, if it is not a usual one"],
];

/** An unset shell variable must not quietly select the default cluster. */
function nonEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

function addOptions(command: Command, options: Flag[]): Command {
  for (const [flags, description] of options) command.option(flags, description, nonEmpty);
  return command;
}

/** The flags that `loadSettings` takes. */
export const addClusterOptions = (command: Command): Command => addOptions(command, CLUSTER_OPTIONS);

/** With none of these, no cluster is read. */
export const addProbeOptions = (command: Command): Command =>
  addOptions(command, [
    ['--kubeconfig <file>', "have each host ping its peers among this cluster's Nodes"],
    ['--context <name>', 'the same, for this context or cluster of the settings file'],
    ['--config <file>', 'the same, for the cluster of this settings file'],
  ]);
