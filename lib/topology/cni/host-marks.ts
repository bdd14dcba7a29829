/** Which CNI the hosts' own evidence points to. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import { isByPlugin, programOf } from '@/lib/knowledge/programs';
import { isPresent, unique } from '@/lib/util/collections';
import { cniOfName, configsOn } from './configs';

const DEVICES: [RegExp, string][] = [
  [/^flannel/, 'flannel'],
  [/^(cali[\da-f]{11}|vxlan(-v6)?\.calico|wireguard\.cali|tunl0)$/, 'calico'],
  [/^(cilium_(host|net|vxlan|geneve)|lxc_health)$/, 'cilium'],
  [/^(weave|vethwe-bridge|vxlan-6784)$/, 'weave'],
  [/^kube-bridge$/, 'kube-router'],
  [/^antrea-gw0$/, 'antrea'],
];

function fromDevices(facts: FactIndex): string[] {
  // Loading the ipip module makes a tunl0, whoever loads it.
  const links = facts.all('link').filter(({ name, addresses }) => name !== 'tunl0' || addresses?.length);
  const devices = unique([
    ...links.map(({ name }) => name),
    ...[...facts.all('route'), ...facts.all('fdb'), ...facts.all('neighbour')].map(
      ({ device = '' }) => device,
    ),
  ]);
  return DEVICES.flatMap(([pattern, cni]) => (devices.some((name) => pattern.test(name)) ? cni : []));
}

function fromAgents(facts: FactIndex): string[] {
  const logged = facts
    .all('event')
    .map(({ type }) => (isByPlugin(type) ? undefined : cniOfName(programOf(type))));
  const runsFlannel = facts.all('program').some(({ program }) => program === 'flanneld');
  return [
    ...logged.filter(isPresent),
    ...(runsFlannel ? ['flannel'] : []),
    ...(facts.one('bgpPeer') ? ['calico'] : []),
  ];
}

/** What an agent made. Devices and /run do not outlive a reboot. */
function fromState(facts: FactIndex): string[] {
  const hasSubnetFile =
    facts.one('subnetEnv') !== undefined ||
    facts.all('fileCopy').some(({ file }) => file.includes('flannel'));
  return [...(hasSubnetFile ? ['flannel'] : []), ...fromDevices(facts)];
}

/** Of several configs the last counts: one that sorts first and is wanted gives nobody cause to look. */
function fromConfigs(facts: FactIndex): string[] {
  const hosts = unique(facts.all('file').map(({ origin }) => origin.host ?? ''));
  return [
    ...hosts.flatMap((host) => configsOn(facts, host).toReversed()).map(({ cni }) => cni),
    ...facts.all('cniConfig').map(({ plugins }) => cniOfName(plugins[0])),
  ].flatMap((cni) => (cni && cni !== 'multus' ? cni : []));
}

/** The CNI whose plugin an event says that the runtime called. */
export const cniOfPluginEvent = (type: string): string | undefined =>
  isByPlugin(type) ? programOf(type) : undefined;

/** A CNI that is seen at work on some host. */
export function cniAtWork(facts: FactIndex): string | undefined {
  const [agents, configs] = [fromAgents(facts), fromConfigs(facts)];
  const marks = [...agents, ...fromState(facts)];
  if (configs.includes('canal') && marks.every((cni) => cni === 'flannel' || cni === 'calico'))
    return 'canal';
  // Canal has flannel's tunnel and Calico's config, but neither flannel's config nor BGP.
  const calicoRoutes = facts.one('bgpPeer') ?? facts.all('route').find(({ device }) => device === 'tunl0');
  const isCanal =
    marks.includes('flannel') && [...marks, ...configs].includes('calico') && !configs.includes('flannel');
  if (isCanal) return calicoRoutes ? 'calico' : 'canal';
  return agents[0] ?? marks.find((cni) => configs.includes(cni)) ?? marks[0];
}

/** A CNI whose config some host has, or calls. It may be long gone. */
export const cniConfigured = (facts: FactIndex): string | undefined =>
  fromConfigs(facts)[0] ??
  facts
    .all('event')
    .map(({ type }) => cniOfPluginEvent(type))
    .find(Boolean);
