/** What k3s or RKE2 is on one host. */
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { Known } from '@/lib/evidence/known';
import { unitOf } from '@/lib/knowledge/installers/installer';
import { k3s } from '@/lib/knowledge/installers/k3s';
import { rke2 } from '@/lib/knowledge/installers/rke2';
import { eventsOn, runs, serviceOn, settingOn } from './host';
import { isInstalled, type Install } from './install';
import { isMaster, type Machine } from './machines';

/** Settings that only a server takes. */
const SERVER_ONLY =
  /^(?:cluster-(?:init|cidr|dns|domain)|service-cidr|tls-san|cni|flannel-backend|secrets-encryption|disable(?:-network-policy|-cloud-controller|-etcd)?)$/;

/** The two share their config file, so one that was pasted without its path may be taken for the other's. */
export const rancherSetting = (facts: HostFacts, name: string): Known<'setting'> | undefined =>
  settingOn(facts, 'rke2', name) ?? settingOn(facts, 'k3s', name);

export const rancherSettings = (facts: HostFacts): Known<'setting'>[] =>
  facts.on('setting').filter(({ area }) => area === 'k3s' || area === 'rke2');

const hasUnit = (facts: HostFacts, ...units: string[]) =>
  units.some((unit) => {
    const service = serviceOn(facts, unit);
    return service && isInstalled(service);
  });

export function distributionOn(facts: HostFacts, { installer }: Install): 'k3s' | 'rke2' {
  const isRke2 =
    installer === 'rke2' ||
    rancherSettings(facts).some(({ area }) => area === 'rke2') ||
    eventsOn(facts, 'rke2-joining').length > 0 ||
    runs(facts, 'rke2')?.is ||
    hasUnit(facts, ...Object.values(rke2.units));
  return isRke2 ? 'rke2' : 'k3s';
}

export const profileOn = (facts: HostFacts, install: Install) =>
  ({ k3s, rke2 })[distributionOn(facts, install)];

export function isServer(machine: Machine): boolean {
  const { facts, node } = machine;
  const role = rancherSetting(facts, 'role')?.value ?? node?.rancher?.mode;
  if (role) return role === 'server';
  const started = eventsOn(facts, 'version-announced').find(
    ({ subject }) => subject === k3s.id || subject === rke2.id,
  );
  if (started) return started.values?.agent === undefined;
  if (hasUnit(facts, k3s.units.agent, rke2.units.agent)) return false;
  return (
    isMaster(machine) ||
    hasUnit(facts, k3s.units.server, rke2.units.server) ||
    rancherSettings(facts).some(({ name }) => SERVER_ONLY.test(name))
  );
}

export const unitOn = (machine: Machine, install: Install, asServer = isServer(machine)): string =>
  unitOf(profileOn(machine.facts, install), asServer);
