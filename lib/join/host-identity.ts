/** Which machine the host is, and what time it has. */
import type { Finding } from '@/lib/checks/finding';
import { newMachineId } from '@/lib/fixes/nodes';
import { quoteHost } from '@/lib/topology/quote';
import { ownAddresses, settingOn } from '@/lib/topology/host';
import { kubeletSetting } from '@/lib/topology/kubelet';
import { sh } from '@/lib/util/shell';
import { formatDuration, list } from '@/lib/util/words';
import { foreseen, type Rehearsal } from './rehearsal';
import { linkWith, shortName } from './reported-host';
import { judge, met, unknown, unmet, type Verdict } from './requirement';

export function isTheNewcomer({ newcomer, host, cluster }: Rehearsal): Verdict {
  const { name, address } = newcomer;
  const { facts, hostname } = host;
  const isNamedAlike = hostname === undefined || shortName(hostname) === shortName(name);
  const isHeld = linkWith(host, address) !== undefined || !!facts.on('host')[0]?.addresses?.includes(address);
  const own = ownAddresses(facts);
  const about = {
    nodes: [newcomer],
    evidence: [quoteHost(host.origin, [hostname, ...own].join(' ').trim())],
  };
  if (!isHeld && facts.whole('link') && own.length > 0)
    return unmet('join-wrong-host', {
      ...about,
      severity: 'error',
      title: isNamedAlike
        ? `${name} does not have the address ${address}: it has ${list(own)}`
        : `This is the report of ${hostname} at ${list(own)}, not of ${name} at ${address}`,
      effect: 'A kubelet can register only with an address that is on one of its own interfaces.',
      fix: {
        steps: [{ text: `Run the collector on the host that is to join, or correct the node's address.` }],
      },
    });
  if (isNamedAlike)
    return isHeld ? met(`It has ${address}.`) : unknown('The report does not show its addresses.');
  const namesake = cluster.machines.nodeNamed(hostname);
  return unmet('join-wrong-host', {
    ...about,
    severity: 'warning',
    title: `The host calls itself ${hostname}${namesake ? ', as another node does' : ''}, not ${name}`,
    effect: `If it is the right host, the command registers it as ${name} all the same.`,
    fix: {
      steps: [
        {
          text: 'To make the two agree, rename it.',
          on: hostname,
          command: sh`sudo hostnamectl set-hostname ${name}`,
        },
      ],
    },
  });
}

export function identityIsUnique(rehearsal: Rehearsal): Verdict {
  const { host, cluster } = rehearsal;
  const isComparable =
    host.facts.on('host')[0]?.machineId && cluster.machines.nodes.some(({ node }) => node.machineId);
  // The check may choose the running node as the one to change.
  const onNewcomer = (finding: Finding): Finding =>
    finding.fix.steps.some(({ command }) => command === newMachineId(host).command)
      ? { ...finding, fix: { ...finding.fix, steps: [newMachineId(host)] } }
      : finding;
  return judge(
    foreseen(rehearsal, 'duplicate-machine-id').map(onNewcomer),
    isComparable
      ? met('No node has its machine-id.')
      : unknown("Its machine-id, or the nodes', is not known."),
  );
}

/** A report takes time to arrive, so only a clock that is ahead is certainly wrong. */
const MOST_AHEAD_MS = 60_000;
const MOST_BEHIND_MS = 10 * 60_000;

export function clockIsRight(rehearsal: Rehearsal, receivedAt: string): Verdict {
  const { newcomer, host } = rehearsal;
  const own = host.facts.on('host')[0];
  const skews = foreseen(rehearsal, 'clock-skew');
  if (!own?.clock) return judge(skews, unknown('The report does not show its clock.'));
  if (own.clockSynchronised) return judge(skews, met('NTP keeps it.'));
  const gap = Date.parse(own.clock) - Date.parse(receivedAt);
  if (gap < MOST_AHEAD_MS && gap > -MOST_BEHIND_MS)
    return judge(
      skews,
      met(`It was within ${formatDuration(Math.abs(gap))} of Plumbline's when the report arrived.`),
    );
  const on = newcomer.name;
  return unmet('clock-skew', {
    severity: 'warning',
    nodes: [newcomer],
    title: `The clock of ${on} is ${formatDuration(Math.abs(gap))} ${gap > 0 ? 'ahead' : 'behind, or its report is that old'}`,
    effect: 'A host whose clock is wrong takes certificates for expired, or for not yet valid.',
    settle: gap > 0 ? undefined : { text: 'Look at its clock now.', on, command: 'date -u' },
    evidence: [
      quoteHost(own.origin, `Its clock: ${own.clock}. The report arrived at ${receivedAt}.`, own.clock),
    ],
    fix: { steps: [{ text: 'Turn NTP on.', on, command: 'sudo timedatectl set-ntp true' }] },
  });
}

/** What the other kubelets are told. Without a report, a providerID shows that a cloud's controller is at work. */
function clusterProvider({ peer }: Rehearsal): string | undefined {
  const told = peer && kubeletSetting(peer.facts, 'cloud-provider')?.value;
  return told || (peer?.node.providerId && !peer.host ? 'external' : undefined);
}

export function cloudProviderAgrees(rehearsal: Rehearsal): Verdict {
  const { newcomer, host, machine, peer } = rehearsal;
  const on = newcomer.name;
  const own = settingOn(machine.facts, 'kubelet', 'cloud-provider')?.value || undefined;
  const wanted = clusterProvider(rehearsal);
  if (!peer || (!peer.host && peer.node.providerId === undefined))
    return unknown('No healthy node shows whether the cluster uses one.');
  if (!own && host.origin.time === null)
    return unknown("Only the collector's report shows all of its kubelet's settings.");
  if (own === wanted) return met(own ? `Both use ${own}.` : `Neither it nor ${peer.name} uses one.`);
  const where = 'KUBELET_EXTRA_ARGS in /etc/default/kubelet (/etc/sysconfig/kubelet on RPM systems)';
  return unmet('node-config-drift', {
    subject: `${on}:cloud-provider`,
    severity: 'warning',
    nodes: [newcomer],
    title: `The kubelet of ${on} has ${own ? `the cloud provider ${own}` : 'no cloud provider'}, unlike that of ${peer.name}`,
    effect: wanted
      ? "The cloud's controller would not set it up, so it would lack the cloud's balancers, routes and volumes."
      : 'It would wait for a cloud that this cluster does not use, and run no pods.',
    settle: peer.host
      ? undefined
      : { text: `See what ${peer.name} uses.`, on: peer.name, command: 'ps -ww -o args= -C kubelet' },
    fix: {
      steps: [
        {
          text: wanted
            ? `Before the join, put --cloud-provider=${wanted} in ${where}.`
            : `Take --cloud-provider out of ${where}.`,
          on,
        },
      ],
    },
  });
}
