import { type Check, needs, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { onEach } from '@/lib/fixes/services';
import { describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { formatDuration, who } from '@/lib/util/words';
import { skewedClocks, type Skew } from '@/lib/topology/nodes/clock-skews';
import { clockOf } from '@/lib/topology/nodes/clocks';

const inWords = (gap: number | undefined) =>
  gap ? `at least ${formatDuration(Math.abs(gap))} ${gap < 0 ? 'behind' : 'ahead'}` : "off from its peers'";

const keepWithNtp = (on: string) => [
  {
    text: 'Turn NTP on. It needs UDP 123 to a time server.',
    on,
    command: 'sudo timedatectl set-ntp true',
  },
  {
    text: 'chrony closes a large gap only slowly. If the host runs it, make it jump.',
    on,
    command: 'sudo chronyc makestep',
  },
];

const ISSUE_AGAIN = {
  text: "If this host's time proves right, the certificates were made while the master's clock was ahead: set that clock, and issue them again.",
};

function describe(group: NonEmpty<Skew & { name: string }>): Problem {
  const [{ name, gap, likely }] = group;
  const breaks = group.some((skew) => skew.breaks);
  const showTime = { on: name, command: 'date -u; timedatectl' };
  // In this order, the time between the two commands cannot pass for the gap.
  const turns = gap && gap > 0 ? 'there, then on a master' : 'on a master, then there';
  return {
    severity: breaks ? 'error' : 'warning',
    nodes: group,
    title:
      group.length > 1 ? `The clocks of ${who(group)} are wrong` : `The clock of ${name} is ${inWords(gap)}`,
    effect: breaks
      ? 'Certificates or tokens look not yet valid, so TLS and logins fail. They have not expired, and renewing them does not help.'
      : 'New certificates and tokens can be refused as not yet valid, and leases run out at the wrong time.',
    settle: likely
      ? { ...showTime, text: `Run this ${turns}, and add the two hosts' outputs as one paste.` }
      : undefined,
    evidence: group.flatMap(({ quotes }) => quotes),
    compared: group.map((skew) => ({ label: skew.name, value: inWords(skew.gap), wrong: true })),
    fix: {
      steps: [...onEach(group, ({ name }) => keepWithNtp(name)), ...(breaks ? [ISSUE_AGAIN] : [])],
      warning: 'A jump in time can set off an election, and CronJobs.',
      confirm: {
        ...showTime,
        text: 'It says "System clock synchronized: yes", and the time is right.',
      },
    },
  };
}

export const clockSkew: Check = {
  id: 'clock-skew',
  family: 'nodes',
  title: 'Clock is wrong',
  explanation:
    'Certificates and tokens are valid from the moment that their issuer made them. A host whose clock is behind, as after a suspend, a restored snapshot or a boot with no battery, takes them for not yet valid. The error also says "expired", but renewing them does not help.',
  proof: "A host's time is before a certificate's start, or far from its time server's or its peers'.",
  quietOn: ['Time zones', 'Outputs that were taken at different times', 'A clock that has since been set'],
  remedy: 'Set the clock, and keep it with NTP.',
  breaks: ['kubelet', 'etcd-member', 'cni-agent-ready'],
  run(topology) {
    const skews = skewedClocks(topology);
    if (isNonEmpty(skews)) return [describe(skews)];
    return describedHosts(topology).some(({ facts }) => clockOf(facts)) ? [] : needs(GET.hostReports);
  },
};
