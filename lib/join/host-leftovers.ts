/** On a host that is about to join, every file and port that kubeadm's preflight refuses is a leftover. */
import type { Finding } from '@/lib/checks/finding';
import { inTheWayOn, type Leftover } from '@/lib/topology/joins/leftovers';
import { describe } from '@/lib/checks/joining/leftovers-of-earlier-install';
import { quoteHost } from '@/lib/topology/quote';
import { exists, filesIn } from '@/lib/topology/host';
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

function filesAmong({ host: { facts, name } }: Rehearsal, paths: string[]): Leftover[] {
  return paths.flatMap((path) => {
    const file = exists(facts.host(name), path);
    return file?.is ? { what: path, quote: quoteHost(file.origin, `${path} exists`, path) } : [];
  });
}

function ofEtcd({ host: { facts, name } }: Rehearsal): Leftover[] {
  const data = filesIn(facts.host(name), ETCD_DATA);
  const ports = ETCD_PORTS.flatMap((port) => {
    const held = facts
      .host(name)
      .on('listener')
      .find((one) => one.protocol === 'tcp' && one.port === port);
    const text = `${held?.program ?? 'A program'} listens on port ${port}`;
    return held ? { what: `port ${port}`, quote: quoteHost(held.origin, text, String(port)) } : [];
  });
  if (!data?.names.length) return ports;
  return [
    { what: ETCD_DATA, quote: quoteHost(data.origin, `${ETCD_DATA} holds ${data.names.join(', ')}`) },
    ...ports,
  ];
}

function leftoversOf(rehearsal: Rehearsal): Leftover[] {
  const { newcomer, topology, cluster } = rehearsal;
  const isMaster = joinsAsMaster(newcomer);
  // A master may be given the CA by hand. With an API server's certificate beside it, it is an earlier master's.
  const [oldCertificate] = filesAmong(rehearsal, [`${FOLDER}/pki/apiserver.crt`]);
  const counts = ({ what }: Leftover) => {
    if (what.startsWith('port ')) return isMaster || what === 'port 10250';
    return !isRancherJoin(newcomer) && (what !== CA || !isMaster || oldCertificate !== undefined);
  };
  return [
    ...[...inTheWayOn(newcomer.name, topology), ...filesAmong(rehearsal, MANIFESTS)].filter(counts),
    ...(isMaster && cluster.etcd.layout !== 'external' ? ofEtcd(rehearsal) : []),
  ];
}

function findingOf(leftovers: Leftover[], { newcomer: { name }, topology }: Rehearsal): Finding {
  const { fix, ...problem } = describe([{ name, leftovers, signs: [], refused: true }], topology);
  // Its last step is to join again.
  const steps = fix.steps.slice(0, -1);
  return obstacle('leftovers-of-earlier-install', {
    ...problem,
    fix: { ...fix, steps, confirm: CHECK_AGAIN },
  });
}

/** kubeadm reset leaves the bridge, and the preflight does not look for it. */
function oldBridge({ newcomer, host: { facts, name } }: Rehearsal): Finding[] {
  const bridge = facts
    .host(name)
    .on('link')
    .find((link) => link.name === 'cni0');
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
  const { facts, name } = rehearsal.host;
  const leftovers = leftoversOf(rehearsal);
  const sawFiles = filesIn(facts.host(name), FOLDER) !== undefined;
  const sawPorts = facts.host(name).whole('listener') ?? facts.host(name).whole('listener', 'tcp');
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
