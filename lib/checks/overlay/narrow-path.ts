/** Full-size pings that are lost although both hosts' own interfaces have room for them. */
import type { Problem } from '@/lib/checks/check';
import { restartAllAgents } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { familyOf } from '@/lib/net/range';
import { overheadOn } from '@/lib/topology/links/devices';
import type { Measured } from '@/lib/topology/links/measurements';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { effectsOn, failedLinks, quoteMeasured } from './failed-links';
import { groupLinks, type LinkGroup } from './link-groups';
import { lowerMtu, RECREATION_WARNING } from './lower-mtu';
import { NARROWEST } from './mtu-excess';

/** ping's -s leaves out the IP and ICMP headers. */
export const pingOfSize = (bytes: number, address: string): string =>
  sh`ping -c 2 -M do -s ${bytes - (familyOf(address) === 6 ? 48 : 28)} ${address}`;

export const fullSizePing = ({ from, fullSize }: Measured): Omit<FixStep, 'text'> => ({
  on: from,
  command: pingOfSize(fullSize?.bytes ?? NARROWEST, fullSize?.target ?? 'OVERLAY_ADDRESS'),
});

function describe(topology: Topology, { links, nodes, subject, between }: LinkGroup): Problem {
  const [
    {
      ends,
      probes: [probe],
    },
  ] = links;
  const { from, to, underlay, fullSize } = probe;
  const bytes = fullSize?.bytes ?? NARROWEST;
  const overhead = overheadOn(topology, ends[0]);
  const probes = links.flatMap((link) => link.probes);
  const told = probes.flatMap((one) => one.fullSize?.mtu ?? []).sort((a, b) => a - b)[0];
  const room = told ?? Math.min(NARROWEST, bytes - overhead);
  const measure = {
    text: `Find the largest packet that reaches ${to}, by lowering -s until it is answered. Pods can have that size plus 28, less the tunnel's ${overhead}${told ? '' : `; ${room} fits nearly any path`}.`,
    on: from,
    command: pingOfSize(bytes + overhead, underlay?.target ?? 'NODE_ADDRESS'),
  };
  return {
    subject: `path:${subject}`,
    severity: 'error',
    nodes,
    title: `The path between ${between} is too narrow for the pods' MTU of ${bytes}`,
    effect:
      "Small packets pass and full-size ones are lost, so connections across it open and then hang. No host's interface is seen to be at fault, so the limit is most likely in a switch, a router or a VPN between them.",
    compared: [
      { label: 'pod MTU', value: String(bytes), note: 'lost at this size', wrong: true },
      { label: "tunnel's overhead", value: String(overhead) },
      { label: 'expected of the path', value: `${bytes + overhead} or more` },
    ],
    evidence: probes.map(quoteMeasured),
    fix: {
      steps: [
        measure,
        {
          text: `If the path can be made to carry ${bytes + overhead} bytes, do that. Hosts remember a narrow path for ten minutes, unless you run this on each.`,
          command: 'sudo ip route flush cache',
        },
        { text: 'That is all, unless the path cannot carry so much. Only then go on.' },
        lowerMtu(topology, room, overhead),
        restartAllAgents(topology),
        {
          text: 'Restart the workloads one at a time, with kubectl rollout restart: each pod keeps the MTU that it started with.',
        },
      ],
      warning: RECREATION_WARNING,
      confirm: {
        text: `A packet of the new size reaches ${to}.`,
        on: from,
        command: pingOfSize(room, fullSize?.target ?? 'OVERLAY_ADDRESS'),
      },
    },
    links: effectsOn(links, { state: 'broken', reason: `packets of ${bytes} bytes are lost` }),
  };
}

/** `explained` names the hosts whose own MTU is already at fault. */
export function narrowPaths(topology: Topology, explained: Set<string>): Problem[] {
  const lost = failedLinks(topology, 'full-size-lost').filter(({ ends }) =>
    ends.every(({ name }) => !explained.has(name)),
  );
  return groupLinks(topology, lost, 'full-size-lost').map((group) => describe(topology, group));
}
