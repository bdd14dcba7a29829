import { InvalidArgumentError, type Command } from 'commander';

const CLUSTER_OPTIONS: [flags: string, description: string][] = [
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

/** The flags that `loadSettings` takes. */
export function addClusterOptions(command: Command): Command {
  for (const [flags, description] of CLUSTER_OPTIONS) command.option(flags, description, nonEmpty);
  return command;
}
