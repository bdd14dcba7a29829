import type { Taint } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import type { CniFixes, Site } from '@/lib/knowledge/cnis/profile';
import { flannelConfigMapOf } from '@/lib/topology/cni/flannel';
import type { FixStep } from '@/lib/knowledge/fix';
import { SUBNET_ENV, subnetEnvCopies } from '@/lib/topology/cni/flannel-hosts';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

export const cniFixes = ({ network }: Topology): CniFixes => cniProfile(network.cni).fixes ?? {};

/** calicoctl prints that group too, even where the API does not serve it. kubectl then finds the one that it does. */
const v3Resource = ({ origin }: Known<'calicoPool'>) =>
  /kubectl|\/apis\//.test(origin.locator) && !origin.locator.includes('calicoctl')
    ? 'ippools.projectcalico.org'
    : 'ippools';

/** The cluster's own names for the CNI's objects, or else the usual ones. */
export function siteOf(topology: Topology): Site {
  const { facts, network } = topology;
  const { id, daemonSet = id, operatorNamespace } = cniProfile(network.cni);
  const isElsewhere =
    facts.one('calicoSettings')?.byOperator ?? facts.wholeListing('daemonSet', 'kube-system');
  const usual = (network.agents.length === 0 && isElsewhere && operatorNamespace) || 'kube-system';
  const [{ namespace = usual, name = daemonSet } = {}] = network.agents;
  const pools = facts.all('calicoPool');
  const pool = pools.find(({ ipipMode }) => ipipMode !== 'Never') ?? pools[0];
  return {
    agent: { namespace, name },
    pool: pool?.name,
    poolResource: pool?.v3 && v3Resource(pool),
    configMap: flannelConfigMapOf(topology),
  };
}

export function tolerate(
  { namespace = 'kube-system', name, tolerations = [] }: Known<'daemonSet'>,
  { key }: Taint,
): FixStep {
  const toleration = { key, operator: 'Exists' };
  const path = '/spec/template/spec/tolerations';
  const patch =
    tolerations.length > 0 ? { path: `${path}/-`, value: toleration } : { path, value: [toleration] };
  return {
    text: 'Let its DaemonSet tolerate that taint. This restarts its pods one by one.',
    command: sh`kubectl -n ${namespace} patch daemonset ${name} --type=json -p ${JSON.stringify([{ op: 'add', ...patch }])}`,
  };
}

/** Before a host joins: undoes what was done by hand to stand in for its CNI. */
export function undoWorkarounds(machine: Machine, { facts, machines }: Topology): FixStep[] {
  if (!subnetEnvCopies(facts, machines).some(({ to }) => to === machine)) return [];
  const text =
    'Undo the copy of subnet.env first. flannel writes that file once the node has joined, so copying it only hid the failure.';
  return [{ text, on: machine.name, command: sh`sudo rm ${SUBNET_ENV}` }];
}
