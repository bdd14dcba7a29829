/** Which CNI the hosts' own evidence points to. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import { CNIS } from '@/lib/knowledge/cnis';
import { cnisMarkedBy } from '@/lib/knowledge/cnis/devices';
import { isByPlugin, programOf } from '@/lib/knowledge/programs';
import { isPresent, unique } from '@/lib/util/collections';
import { canalAtWork } from './canal';
import { cniOfName, configsOn } from './configs';
import { readerOf } from './readers';

const whoseReader = (sees: 'runsOnHosts' | 'leftFiles', facts: FactIndex): string[] =>
  CNIS.filter(({ id }) => readerOf(id)[sees]?.(facts)).map(({ id }) => id);

function fromDevices(facts: FactIndex): string[] {
  // Loading the ipip module makes a tunl0, whoever loads it.
  const links = facts.all('link').filter(({ name, addresses }) => name !== 'tunl0' || addresses?.length);
  const devices = unique([
    ...links.map(({ name }) => name),
    ...[...facts.all('route'), ...facts.all('fdb'), ...facts.all('neighbour')].map(
      ({ device = '' }) => device,
    ),
  ]);
  return cnisMarkedBy(devices);
}

function fromAgents(facts: FactIndex): string[] {
  const logged = facts
    .all('event')
    .map(({ type }) => (isByPlugin(type) ? undefined : cniOfName(programOf(type))));
  return [...logged.filter(isPresent), ...whoseReader('runsOnHosts', facts)];
}

/** What an agent made. Devices and /run do not outlive a reboot. */
function fromState(facts: FactIndex): string[] {
  return [...whoseReader('leftFiles', facts), ...fromDevices(facts)];
}

/** Of several configs the last counts: one that sorts first and is wanted gives nobody cause to look. */
function fromConfigs(facts: FactIndex): string[] {
  const hosts = unique(facts.all('file').map(({ origin }) => origin.host ?? ''));
  return [
    ...hosts.flatMap((host) => configsOn(facts.host(host)).toReversed()).map(({ cni }) => cni),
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
  return (
    canalAtWork(marks, configs, facts) ?? agents[0] ?? marks.find((cni) => configs.includes(cni)) ?? marks[0]
  );
}

/** A CNI whose config some host has, or calls. It may be long gone. */
export const cniConfigured = (facts: FactIndex): string | undefined =>
  fromConfigs(facts)[0] ??
  facts
    .all('event')
    .map(({ type }) => cniOfPluginEvent(type))
    .find(Boolean);
