import type { V1DaemonSet } from '@kubernetes/client-node';
import { z } from 'zod';
import { CNIS } from '@/lib/knowledge/cnis';
import type { KindReader } from './api-object';
import { commandsOf, container, literalEnv, withoutRegistry, type Container } from './container';
import { nodeSelectorTerms, tolerations } from './scheduling';
import { listOf, maybe, text, textMap, time, toggle, wholeNumber } from './values';
import type { DaemonSetFact, Flags } from '@/lib/evidence/facts';
import { allowedFlags, CNI_AGENT_FLAGS, flagEntries, variableEntries } from '@/lib/parse/flags';
import { isPresent, unique } from '@/lib/util/collections';

export const NETWORK_VARIABLES = CNIS.flatMap(({ variables = [] }) => variables);

const POD = 'spec.template.spec';
const REQUIRED_TERMS =
  'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms';

const mounted = z.object({ configMap: maybe(z.object({ name: maybe(text) })) });
const volumes = listOf(mounted.extend({ projected: maybe(z.object({ sources: listOf(mounted) })) }));
const counts = z.object({ desiredNumberScheduled: maybe(wholeNumber), numberReady: maybe(wholeNumber) });

const flagsOf = (one: Container): Flags => ({
  ...allowedFlags(variableEntries(literalEnv(one), 'FLANNELD_'), CNI_AGENT_FLAGS),
  ...allowedFlags(commandsOf(one).flatMap(flagEntries), CNI_AGENT_FLAGS),
});

function settingsOf(containers: Container[]): Partial<DaemonSetFact> {
  const variables = containers.flatMap((one) => Object.entries(literalEnv(one)));
  return {
    containers: containers.map(({ name, image = '' }) => ({ name, image: withoutRegistry(image) })),
    flags: Object.fromEntries(containers.flatMap((one) => Object.entries(flagsOf(one)))),
    env: Object.fromEntries(variables.filter(([name]) => NETWORK_VARIABLES.includes(name))),
  };
}

function configMapsOf(containers: Container[], mounts: z.infer<typeof volumes>): string[] {
  const references = [
    ...mounts
      .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
      .map(({ configMap }) => configMap),
    ...containers.flatMap(({ env }) => env).map(({ valueFrom }) => valueFrom?.configMapKeyRef),
    ...containers.flatMap(({ envFrom }) => envFrom).map(({ configMapRef }) => configMapRef),
  ];
  return unique(references.map((reference) => reference?.name).filter(isPresent));
}

export const daemonSetReader: KindReader<V1DaemonSet> = {
  lists: ['daemonSet'],
  namespaced: true,
  read(object) {
    const containers = object.field(`${POD}.containers`, listOf(container));
    const mounts = object.field(`${POD}.volumes`, volumes);
    const status = object.field('status', counts);
    const daemonSet: DaemonSetFact = {
      name: object.name,
      namespace: object.namespace,
      createdAt: object.field('metadata.creationTimestamp', maybe(time)),
      ...(containers && settingsOf(containers)),
      hostNetwork: object.field(`${POD}.hostNetwork`, toggle),
      configMaps: containers && mounts && configMapsOf(containers, mounts),
      nodeSelector: object.field(`${POD}.nodeSelector`, textMap),
      affinity: object.field(`${POD}.${REQUIRED_TERMS}`, nodeSelectorTerms),
      tolerations: object.field(`${POD}.tolerations`, tolerations),
      desired: status?.desiredNumberScheduled,
      ready: status?.numberReady,
    };
    return { daemonSet: [daemonSet] };
  },
};
