import type { HostFacts } from '@/lib/evidence/host-facts';
import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { backUpIfMade } from '@/lib/fixes/hosts';
import { quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import { originOf } from '@/lib/evidence/known';
import { reinstallKubespray } from '@/lib/knowledge/installers/kubespray';
import { canonicalIp, familyOf, inAny } from '@/lib/net/range';
import { hostOf, isLoopback } from '@/lib/net/scope';
import { ownAddresses, settingOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { isNonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

interface Commented {
  name: string;
  meant: string;
  quote: Quote;
  used?: { ip: string; quote: Quote };
  /** Whether the host has an interface with the commented address, or in its subnet. */
  hasIt?: boolean;
}

const ADDRESS_SETTINGS = [
  ['kubelet', 'node-ip'],
  ['etcd', 'initial-advertise-peer-urls'],
  ['etcd', 'listen-peer-urls'],
  ['etcd', 'advertise-client-urls'],
  ['kube-apiserver', 'advertise-address'],
] as const;

/** The address that kubespray gave the host, or else will: that of its default route. */
function addressInUse({ name, facts, node }: Machine): Commented['used'] {
  const internal = node?.internalIps?.[0];
  if (node && internal)
    return {
      ip: internal,
      quote: quoteValue(originOf(node, 'internalIps'), `Node ${name}`, 'InternalIP', internal),
    };
  for (const [area, flag] of ADDRESS_SETTINGS) {
    const setting = settingOn(facts, area, flag);
    const ip = setting && canonicalIp(hostOf(setting.value.split(',')[0] ?? '') ?? '');
    if (ip && !isLoopback(ip))
      return { ip, quote: quoteHost(setting.origin, `${area} ${flag}: ${setting.value}`, ip) };
  }
  const route = facts.on('route').find(({ to, table }) => to === '0.0.0.0/0' && !table);
  const ip =
    route?.source ?? facts.on('link').find((link) => link.name === route?.device)?.addresses?.[0]?.ip;
  return route && ip
    ? { ip, quote: quoteHost(route.origin, `The default route leaves from ${ip}`, ip) }
    : undefined;
}

function hasAddress(facts: HostFacts, ip: string): boolean | undefined {
  const subnets = facts.on('route').flatMap(({ via, to }) => (via || to.endsWith('/0') ? [] : to));
  const addresses = ownAddresses(facts);
  if (addresses.includes(ip) || inAny(subnets, ip)) return true;
  const isListed = facts.whole('link') !== undefined && addresses.length > 0;
  return isListed || facts.whole('route', String(familyOf(ip))) ? false : undefined;
}

function commentedOn(machine: Machine): Commented | [] {
  const { name, expected, facts } = machine;
  const meant = expected?.commentedIp;
  if (!meant) return [];
  const used = addressInUse(machine);
  return {
    name,
    meant,
    quote: quoteValue(originOf(expected, 'commentedIp'), 'Inventory', name, `# ip=${meant}`),
    used: used && familyOf(used.ip) === familyOf(meant) ? used : undefined,
    hasIt: hasAddress(facts, meant),
  };
}

/** Kubespray's sample inventory has these in its comments, and most people leave them there. */
const isFromSample = ({ meant }: Commented) => /^10\.3\.0\.\d{1,2}$/.test(meant);

function isAstray(host: Commented): boolean {
  const { used, meant, hasIt } = host;
  return used !== undefined && used.ip !== meant && (hasIt ?? !isFromSample(host));
}

export const inventoryIpCommentedOut: Check = {
  id: 'inventory-ip-commented-out',
  family: 'joining',
  title: "Kubespray's ip= is commented out",
  explanation:
    "Kubespray's sample inventory has ip= behind a #, and it is easy to fill in the address and leave the #. Kubespray then binds etcd, the API server and the kubelet to the address of the default route, which on a host with two NICs is often the wrong one.",
  proof: 'An inventory line has ip= only in its comment, and the host uses another address.',
  quietOn: ['Hosts with one NIC', 'A commented address that is in use anyway', "The sample's own addresses"],
  remedy: 'Remove the #, and run the playbook again.',
  breaks: ['join-settings', 'etcd-member'],
  run(topology) {
    const commented = topology.machines.all.flatMap(commentedOn);
    if (commented.length === 0) return NOT_APPLICABLE;
    const astray = commented.filter(isAstray);
    if (!isNonEmpty(astray)) return [];
    // One inventory treats all of its hosts alike, so one that is seen speaks for those that are not.
    const hosts = commented.filter((host) => isAstray(host) || (!host.used && host.hasIt !== false));
    const [first] = astray;
    return [
      {
        severity: 'error',
        nodes: hosts,
        affects: 'all',
        title: `The inventory has ip= behind a # for ${who(hosts, 'host')}, so kubespray used another interface`,
        effect:
          "etcd, the API server and the kubelet use the default route's address, on which the hosts may not reach each other.",
        settle: astray.some(({ hasIt }) => hasIt)
          ? undefined
          : {
              text: `See whether it has the address ${first.meant}.`,
              on: first.name,
              command: 'ip -br addr',
            },
        compared: astray.flatMap(({ name, meant, used }) =>
          used ? { label: name, value: used.ip, note: `meant: ${meant}`, wrong: true } : [],
        ),
        evidence: [...hosts.map(({ quote }) => quote), ...astray.flatMap(({ used }) => used?.quote ?? [])],
        fix: {
          steps: [
            { text: 'In the inventory, remove the # before ip= for each of those hosts.' },
            {
              text: 'Certificates and etcd hold the old addresses. If the cluster is in use, replace one node at a time, and stop here.',
            },
            ...reinstallKubespray(backUpIfMade(topology)),
          ],
          confirm: {
            text: 'Each INTERNAL-IP is the one from the inventory.',
            command: 'kubectl get nodes -o wide',
          },
        },
      },
    ];
  },
};
