import type { Known } from '@/lib/evidence/known';
import { namesHelperHost } from '@/lib/knowledge/helper-hosts';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import { quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import type { Topology } from '@/lib/topology/topology';
import { namesOf } from '@/lib/util/collections';

function isExpectedToJoin({ expected, roles, name }: Machine, mastersRunKubelets: boolean): boolean {
  if (!expected) return false;
  if (expected.roles.length === 0) return roles.size === 0 && !namesHelperHost(name);
  return roles.has('worker') || (roles.has('control-plane') && mastersRunKubelets);
}

function quoteExpected({ origin, name, recap }: Known<'expectedHost'>): Quote {
  if (!recap) return quoteValue(origin, 'Expected hosts', 'name', name);
  return quoteValue(origin, 'Play recap', name, recap.failed ? 'failed' : 'no task failed');
}

/** Why each machine should be a Node. */
export function shouldBeNodes({ machines, etcd, install, facts }: Topology): Map<Machine, Quote> {
  const reasons = new Map<Machine, Quote>();
  const { mastersStandApart, stacksEtcdInPods } = install.profile.traits;
  const mastersRunKubelets =
    (install.installer !== null && !mastersStandApart) || machines.nodes.some(isMaster);
  // An inventory with its workers says better than a recap who is meant to join: its jump hosts are left out.
  const listed = facts.given('expectedHost').filter(({ recap }) => !recap);
  const meant = listed.some(({ roles }) => roles.includes('worker')) && new Set(namesOf(listed));
  for (const machine of machines.all) {
    const { expected, host, node } = machine;
    if (mastersStandApart && !node && isMaster(machine)) continue;
    const isOutsider = meant && expected && !meant.has(expected.name);
    if (expected && (node ?? (!isOutsider && isExpectedToJoin(machine, mastersRunKubelets))))
      reasons.set(machine, quoteExpected(expected));
    else if (host && hasJoined(machine))
      reasons.set(machine, quoteHost(host, 'Its kubelet is set up for a cluster.'));
  }
  // kubeadm's own etcd is a static pod, so a member that answers has a kubelet behind it.
  const members = etcd.members.map((member) => ({ member, machine: machines.named(member.machine) }));
  if (!stacksEtcdInPods || etcd.layout !== 'stacked' || !members.some(({ machine }) => machine?.node))
    return reasons;
  for (const { member, machine } of members) {
    if (machine && member.state === 'healthy')
      reasons.set(machine, quoteValue(member.origin, 'etcd', 'running member', member.name));
  }
  return reasons;
}
