import { currentCluster } from './load';
import { planPeers } from '@/lib/collector/peer-plan';
import { collectorScript } from '@/lib/collector/script';
import type { ClusterOptions } from '@/lib/config/settings';
import { printable } from '@/lib/report/printable';
import { readKubernetes } from '@/lib/sources/kubernetes/read-kubernetes';
import { list } from '@/lib/util/words';

const warn = (text: string) => console.error(printable(`plumbline: ${text}`));

async function readNodes(options: ClusterOptions) {
  const { name, kubernetes } = await currentCluster(options);
  if (!kubernetes)
    throw new Error(`The cluster ${name} has no Kubernetes API, so there are no peers to probe.`);
  const evidence = await readKubernetes(kubernetes);
  const problems = evidence.sources
    .flatMap((source) => source.problems)
    .map(({ message, hint = '' }) => `${message} ${hint}`.trim());
  if (evidence.sources.some(({ state }) => state === 'failed'))
    throw new Error(
      [`The Nodes of ${name} could not be read, so there are no peers to probe.`, ...problems].join('\n'),
    );
  problems.forEach(warn);
  return evidence;
}

/** The collector, with the peers of the cluster that the flags name. */
export async function probingScript(options: ClusterOptions): Promise<string> {
  const peers = planPeers(await readNodes(options), new Date());
  if (peers.unprobed.length > 0)
    warn(
      `No host will probe ${list(peers.unprobed, 10)}: only a Linux Node with an address of its own is probed.`,
    );
  return collectorScript({ peers });
}
