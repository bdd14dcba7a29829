import type { Known } from '@/lib/evidence/known';
import { unitOf } from '@/lib/knowledge/installers/installer';
import { k3s } from '@/lib/knowledge/installers/k3s';
import { rke2 } from '@/lib/knowledge/installers/rke2';
import { eventsOn, runs, serviceOn, settingOn } from '@/lib/topology/host';
import { isInstalled } from '@/lib/topology/install';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';

/** Settings that only a server takes. */
const SERVER_ONLY =
  /^(?:cluster-(?:init|cidr|dns|domain)|service-cidr|tls-san|cni|flannel-backend|secrets-encryption|disable(?:-network-policy|-cloud-controller|-etcd)?)$/;

/** The two share their config file, so one that was pasted without its path may be taken for the other's. */
export const rancherSetting = (
  { facts }: Topology,
  host: string,
  name: string,
): Known<'setting'> | undefined =>
  settingOn(facts.host(host), 'rke2', name) ?? settingOn(facts.host(host), 'k3s', name);

export const rancherSettings = ({ facts }: Topology, host: string): Known<'setting'>[] =>
  facts
    .host(host)
    .on('setting')
    .filter(({ area }) => area === 'k3s' || area === 'rke2');

const hasUnit = ({ facts }: Topology, host: string, ...units: string[]) =>
  units.some((unit) => {
    const service = serviceOn(facts.host(host), unit);
    return service && isInstalled(service);
  });

export function distributionOn(topology: Topology, host: string): 'k3s' | 'rke2' {
  const { facts, install } = topology;
  const isRke2 =
    install.installer === 'rke2' ||
    rancherSettings(topology, host).some(({ area }) => area === 'rke2') ||
    eventsOn(facts.host(host), 'rke2-joining').length > 0 ||
    runs(facts.host(host), 'rke2')?.is ||
    hasUnit(topology, host, ...Object.values(rke2.units));
  return isRke2 ? 'rke2' : 'k3s';
}

export const profileOn = (topology: Topology, host: string) =>
  ({ k3s, rke2 })[distributionOn(topology, host)];

export function isServer(topology: Topology, machine: Machine): boolean {
  const { name } = machine;
  const role = rancherSetting(topology, name, 'role')?.value ?? machine.node?.rancher?.mode;
  if (role) return role === 'server';
  if (hasUnit(topology, name, k3s.units.agent, rke2.units.agent)) return false;
  return (
    isMaster(machine) ||
    hasUnit(topology, name, k3s.units.server, rke2.units.server) ||
    rancherSettings(topology, name).some((setting) => SERVER_ONLY.test(setting.name))
  );
}

export function unitOn(topology: Topology, machine: Machine, asServer = isServer(topology, machine)): string {
  return unitOf(profileOn(topology, machine.name), asServer);
}
