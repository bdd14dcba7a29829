/** On a host that is about to join, every file and port that kubeadm's preflight refuses is a leftover. */
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { Finding } from '@/lib/checks/finding';
import { filesAmong, inTheWayOn, portsAmong, type Leftover } from '@/lib/topology/joins/leftovers';
import { clearLeftovers } from '@/lib/fixes/leftovers';
import { quoteHost } from '@/lib/topology/quote';
import { filesIn } from '@/lib/topology/host';
import { isRancherJoin, joinsAsMaster } from './endpoint';
import { CHECK_AGAIN, foreseen, type Rehearsal } from './rehearsal';
import { judge, met, obstacle, unknown, type Verdict } from './requirement';

const FOLDER = '/etc/kubernetes';
const CA = `${FOLDER}/pki/ca.crt`;
const MANIFESTS = ['kube-controller-manager', 'kube-scheduler', 'etcd'].map(
  (name) => `${FOLDER}/manifests/${name}.yaml`,
);
const ETCD_PORTS = [2379, 2380];
const ETCD_DATA = '/var/lib/etcd';

function ofEtcd(facts: HostFacts): Leftover[] {
  const data = filesIn(facts, ETCD_DATA);
  const ports = portsAmong(facts, ETCD_PORTS);
  if (!data?.names.length) return ports;
  return [
    { what: ETCD_DATA, quote: quoteHost(data.origin, `${ETCD_DATA} holds ${data.names.join(', ')}`) },
    ...ports,
  ];
}

function leftoversOf({ newcomer, host: { facts }, machine, cluster }: Rehearsal): Leftover[] {
  const isMaster = joinsAsMaster(newcomer);
  // A master may be given the CA by hand. With an API server's certificate beside it, it is an earlier master's.
  const [oldCertificate] = filesAmong(facts, [`${FOLDER}/pki/apiserver.crt`]);
  const counts = ({ what }: Leftover) => {
    if (what.startsWith('port ')) return isMaster || what === 'port 10250';
    return !isRancherJoin(newcomer) && (what !== CA || !isMaster || oldCertificate !== undefined);
  };
  return [
    ...[...inTheWayOn(machine.facts), ...filesAmong(facts, MANIFESTS)].filter(counts),
    ...(isMaster && cluster.etcd.layout !== 'external' ? ofEtcd(facts) : []),
  ];
}

const findingOf = (leftovers: Leftover[], { machine, topology }: Rehearsal): Finding =>
  obstacle('leftovers-of-earlier-install', {
    severity: 'error',
    nodes: [machine],
    ...clearLeftovers([{ ...machine, leftovers }], topology.install, CHECK_AGAIN),
    evidence: leftovers.map(({ quote }) => quote),
  });

/** kubeadm reset leaves the bridge, and the preflight does not look for it. */
function oldBridge({ newcomer, host: { facts, name } }: Rehearsal): Finding[] {
  const bridge = facts.on('link').find((link) => link.name === 'cni0');
  const ip = bridge?.addresses?.[0]?.ip;
  if (!ip) return [];
  return [
    obstacle('cni0-stale-address', {
      severity: 'warning',
      nodes: [newcomer],
      title: `${name} still has an earlier install's bridge cni0, at ${ip}`,
      effect: 'Unless the node gets the same pod range again, no pod starts there.',
      evidence: [quoteHost(bridge.origin, `cni0 has ${ip}`, ip)],
      fix: {
        steps: [{ text: 'Remove it.', on: name, command: 'sudo ip link delete cni0' }],
        confirm: CHECK_AGAIN,
      },
    }),
  ];
}

export function hasNoLeftovers(rehearsal: Rehearsal): Verdict {
  const { facts } = rehearsal.host;
  const leftovers = leftoversOf(rehearsal);
  const sawFiles = filesIn(facts, FOLDER) !== undefined;
  const sawPorts = facts.whole('listener') ?? facts.whole('listener', 'tcp');
  return judge(
    [
      ...(leftovers.length > 0 ? [findingOf(leftovers, rehearsal)] : oldBridge(rehearsal)),
      ...foreseen(rehearsal, 'load-balancer-port-conflict'),
    ],
    sawFiles && sawPorts
      ? met('No file or port of an earlier install is in the way.')
      : unknown(
          `The report does not show ${sawFiles ? 'which ports are in use' : FOLDER}. Run the collector with sudo.`,
        ),
  );
}
