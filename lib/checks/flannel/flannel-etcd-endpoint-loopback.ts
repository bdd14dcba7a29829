import { needs } from '@/lib/checks/check';
import { machineCheck } from '@/lib/checks/machine-check';
import { FLANNEL_GUIDE, showSubnetEnv } from '@/lib/fixes/flannel';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { flannelDeviceOn, serviceOn } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { who } from '@/lib/util/words';
import {
  etcdEndpointsOn,
  hasLocalEtcd,
  isLoopbackOnly,
  PACKAGE_FILE,
  usesHostService,
} from '@/lib/topology/cni/flannel-service';

/** What points flanneld at loopback: its setting, or the address in its own complaint. */
function pointedAtLoopback(machine: Machine) {
  const setting = etcdEndpointsOn(machine);
  const complaint = standing(machine.facts, 'flannel-etcd-unreachable', 'flannel-started');
  const endpoints = setting?.value ?? complaint?.subject;
  return endpoints && isLoopbackOnly(endpoints) ? { endpoints, setting, complaint } : undefined;
}

function look(machine: Machine) {
  const pointed = pointedAtLoopback(machine);
  const local = pointed && hasLocalEtcd(machine);
  if (!pointed || local || !usesHostService(machine)) return undefined;
  const { endpoints, setting, complaint } = pointed;
  const { state = 'active' } = serviceOn(machine.facts, 'flanneld') ?? {};
  // A flanneld that holds a subnet has reached an etcd, so something there does listen.
  const failing = state !== 'active' || (machine.roles.has('worker') && !flannelDeviceOn(machine.facts));
  const likely = local === undefined && !complaint;
  if (likely && !failing) return undefined;
  const quotes = [
    ...(setting ? [quoteHost(setting.origin, `etcd-endpoints: ${setting.value}`, setting.value)] : []),
    ...(complaint ? [quoteEvent(complaint)] : []),
  ];
  return { endpoints, file: setting?.file ?? PACKAGE_FILE, likely, quotes };
}

const isUndecided = (machine: Machine) =>
  pointedAtLoopback(machine) && usesHostService(machine) === undefined;

export const flannelEtcdEndpointLoopback = machineCheck({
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
  look,
  couldShow: pointedAtLoopback,
  needs: null,
  otherwise: ({ network, machines }) =>
    network.agents.length === 0 && machines.all.some(isUndecided)
      ? needs('pgrep -a flanneld; systemctl is-active flanneld')
      : undefined,
  describe(stuck, { etcd, network }) {
    const members = etcd.members
      .flatMap(({ clientUrls }) => clientUrls)
      .filter((url) => !isLoopbackOnly(url))
      .join();
    const expected = members || "the etcd members' client URLs";
    const duplicatesPod = network.agents.length > 0 && network.ipam === 'podCIDR';
    return {
      severity: duplicatesPod ? 'warning' : 'error',
      title: `flanneld on ${who(stuck)} looks for etcd at ${stuck[0].endpoints}, where none listens`,
      effect: duplicatesPod
        ? 'That service fails for nothing: flannel also runs there as a pod, and the two would fight if both worked.'
        : 'It never gets a subnet, so pods there have no network.',
      settle: {
        text: "See whether anything listens on etcd's port.",
        on: stuck[0].name,
        command: 'ss -ltun',
      },
      compared: [
        ...stuck.map(({ name, endpoints }) => ({ label: name, value: endpoints, wrong: true })),
        { label: 'expected', value: expected },
      ],
      fix: {
        steps: onEach(stuck, ({ name: on, file }) =>
          duplicatesPod
            ? [{ text: 'Turn the service off.', on, command: 'sudo systemctl disable --now flanneld' }]
            : [
                {
                  text: `In ${file}, set FLANNEL_ETCD_ENDPOINTS to ${expected}. For https, add -etcd-cafile, -etcd-certfile and -etcd-keyfile to FLANNEL_OPTIONS.`,
                  on,
                },
                { text: 'Restart it.', on, command: 'sudo systemctl restart flanneld' },
              ],
        ),
        confirm: showSubnetEnv('The host has a subnet.', stuck[0].name),
      },
    };
  },
});
