import type { Known } from '@/lib/evidence/known';
import { eventsOn, runs, serviceOn, settingOn } from '@/lib/topology/host';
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
  settingOn(facts, host, 'rke2', name) ?? settingOn(facts, host, 'k3s', name);

export const rancherSettings = ({ facts }: Topology, host: string): Known<'setting'>[] =>
  facts.on(host, 'setting').filter(({ area }) => area === 'k3s' || area === 'rke2');

const hasUnit = ({ facts }: Topology, host: string, ...units: string[]) =>
  units.some((unit) => {
    const service = serviceOn(facts, host, unit);
    return service && (service.enabled || !['absent', 'inactive', undefined].includes(service.state));
  });

export function distributionOn(topology: Topology, host: string): 'k3s' | 'rke2' {
  const { facts, install } = topology;
  const isRke2 =
    install.installer === 'rke2' ||
    rancherSettings(topology, host).some(({ area }) => area === 'rke2') ||
    eventsOn(facts, host, 'rke2-joining').length > 0 ||
    runs(facts, host, 'rke2')?.is ||
    hasUnit(topology, host, 'rke2-server', 'rke2-agent');
  return isRke2 ? 'rke2' : 'k3s';
}

export function isServer(topology: Topology, machine: Machine): boolean {
  const { name } = machine;
  const role = rancherSetting(topology, name, 'role')?.value ?? machine.node?.rancher?.mode;
  if (role) return role === 'server';
  if (hasUnit(topology, name, 'k3s-agent', 'rke2-agent')) return false;
  return (
    isMaster(machine) ||
    hasUnit(topology, name, 'k3s', 'rke2-server') ||
    rancherSettings(topology, name).some((setting) => SERVER_ONLY.test(setting.name))
  );
}

export function unitOn(topology: Topology, machine: Machine, asServer = isServer(topology, machine)): string {
  if (distributionOn(topology, machine.name) === 'k3s') return asServer ? 'k3s' : 'k3s-agent';
  return asServer ? 'rke2-server' : 'rke2-agent';
}
