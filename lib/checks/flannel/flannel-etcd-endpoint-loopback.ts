import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { FLANNEL_GUIDE, showSubnetEnv } from '@/lib/fixes/flannel';
import { onEach } from '@/lib/fixes/services';
import { describedHosts } from '@/lib/topology/topology';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { flannelDeviceOn, serviceOn } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { isNonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import {
  etcdEndpointsOn,
  hasLocalEtcd,
  isLoopbackOnly,
  usesHostService,
} from '@/lib/topology/cni/flannel-service';

/** What points flanneld at loopback: its setting, or the address in its own complaint. */
function pointedAtLoopback(machine: Machine) {
  const setting = etcdEndpointsOn(machine);
  const complaint = standing(machine.facts, 'flannel-etcd-unreachable', 'flannel-started');
  const endpoints = setting?.value ?? complaint?.subject;
  return endpoints && isLoopbackOnly(endpoints)
    ? [{ name: machine.name, machine, endpoints, setting, complaint }]
    : [];
}

function isStuck({ machine, complaint }: ReturnType<typeof pointedAtLoopback>[number]): boolean {
  const local = hasLocalEtcd(machine);
  if (local || !usesHostService(machine)) return false;
  const { state = 'active' } = serviceOn(machine.facts, 'flanneld') ?? {};
  // A flanneld that holds a subnet has reached an etcd, so something there does listen.
  const failing = state !== 'active' || (machine.roles.has('worker') && !flannelDeviceOn(machine.facts));
  return local === false || complaint !== undefined || failing;
}

export const flannelEtcdEndpointLoopback: Check = {
  id: 'flannel-etcd-endpoint-loopback',
  family: 'flannel',
  title: 'flanneld looks for etcd on its own host',
  explanation:
    'The flanneld service from the OS package reads its network from etcd, and ships pointing at 127.0.0.1. That is right only on a host that runs an etcd member or proxy. Anywhere else flanneld waits for ever, and the host gets no pod subnet.',
  proof: "The host's flanneld service is in use, points at loopback, and no etcd listens there.",
  quietOn: ['A file that the running flannel never reads', 'An etcd member or proxy on that host'],
  remedy: 'Point it at the etcd members.',
  reading: FLANNEL_GUIDE,
  breaks: ['cni-agent-start'],
  run(topology) {
    const { etcd, network } = topology;
    const pointed = describedHosts(topology).flatMap((machine) => pointedAtLoopback(machine));
    if (pointed.length === 0) return NOT_APPLICABLE;
    const stuck = pointed.filter((host) => isStuck(host));
    if (!isNonEmpty(stuck)) {
      const undecided =
        network.agents.length === 0 && pointed.some(({ machine }) => usesHostService(machine) === undefined);
      return undecided ? needs('pgrep -a flanneld; systemctl is-active flanneld') : [];
    }
    const members = etcd.members
      .flatMap(({ clientUrls }) => clientUrls)
      .filter((url) => !isLoopbackOnly(url))
      .join();
    const certain = stuck.every(({ machine, complaint }) => complaint ?? hasLocalEtcd(machine) === false);
    const duplicatesPod = network.agents.length > 0 && network.ipam === 'podCIDR';
    return [
      {
        severity: duplicatesPod ? 'warning' : 'error',
        nodes: stuck,
        title: `flanneld on ${who(stuck)} looks for etcd at ${stuck[0].endpoints}, where none listens`,
        effect: duplicatesPod
          ? 'That service fails for nothing: flannel also runs there as a pod, and the two would fight if both worked.'
          : 'It never gets a subnet, so pods there have no network.',
        settle: certain
          ? undefined
          : { text: "See whether anything listens on etcd's port.", on: stuck[0].name, command: 'ss -ltn' },
        compared: [
          ...stuck.map(({ name, endpoints }) => ({ label: name, value: endpoints, wrong: true })),
          { label: 'expected', value: members || "the etcd members' client URLs" },
        ],
        evidence: stuck.flatMap(({ setting, complaint }) => [
          ...(setting ? [quoteHost(setting.origin, `etcd-endpoints: ${setting.value}`, setting.value)] : []),
          ...(complaint ? [quoteEvent(complaint)] : []),
        ]),
        fix: {
          steps: onEach(stuck, ({ name: on, setting }) =>
            duplicatesPod
              ? [{ text: 'Turn the service off.', on, command: 'sudo systemctl disable --now flanneld' }]
              : [
                  {
                    text: `In ${setting?.file ?? '/etc/sysconfig/flanneld'}, set FLANNEL_ETCD_ENDPOINTS to ${members || "the etcd members' client URLs"}. For https, add -etcd-cafile, -etcd-certfile and -etcd-keyfile to FLANNEL_OPTIONS.`,
                    on,
                  },
                  { text: 'Restart it.', on, command: 'sudo systemctl restart flanneld' },
                ],
          ),
          confirm: showSubnetEnv('The host has a subnet.', stuck[0].name),
        },
      },
    ];
  },
};
