import { z } from 'zod';
import type { KindReader } from './api-object';
import { cidr, listOf, maybe, text, wholeNumber } from './values';
import type { StatedRangeFact } from '@/lib/evidence/facts';
import { CNIS } from '@/lib/knowledge/cnis';
import { openshift } from '@/lib/knowledge/installers/openshift';

const tunnel = maybe(
  z.object({ mtu: maybe(wholeNumber), genevePort: maybe(wholeNumber), vxlanPort: maybe(wholeNumber) }),
);

/** The config's Network has `networkType`, and the operator's has `defaultNetwork`. */
const network = z.object({
  clusterNetwork: listOf(z.object({ cidr, hostPrefix: maybe(wholeNumber.max(128)) })),
  serviceNetwork: listOf(cidr),
  networkType: maybe(text),
  defaultNetwork: maybe(
    z.object({ type: maybe(text), ovnKubernetesConfig: tunnel, openshiftSDNConfig: tunnel }),
  ),
});

const mtu = maybe(wholeNumber);

export const networkReader: KindReader = {
  lists: [],
  // Some archives strip its metadata.
  nameless: true,
  read(object) {
    const spec = ['cluster', ''].includes(object.name) ? object.field('spec', network) : undefined;
    if (!spec) return {};
    const { type = spec.networkType, ovnKubernetesConfig, openshiftSDNConfig } = spec.defaultNetwork ?? {};
    const own = type === 'OpenShiftSDN' ? openshiftSDNConfig : ovnKubernetesConfig;
    const setup = {
      installer: openshift.id,
      cni: CNIS.find(({ id }) => id.replace('-', '') === type?.toLowerCase())?.id,
      port: own?.genevePort ?? own?.vxlanPort,
      mtu: object.field('status.clusterNetworkMTU', mtu) ?? own?.mtu,
    };
    const pools = spec.clusterNetwork.map(({ cidr: range, hostPrefix }): StatedRangeFact => ({
      type: 'pool',
      cidr: range,
      definedBy: 'Network clusterNetwork',
      blockSize: hostPrefix,
    }));
    const services = spec.serviceNetwork.map((range): StatedRangeFact => ({
      type: 'services',
      cidr: range,
      definedBy: 'Network serviceNetwork',
    }));
    return { setup: [setup], statedRange: [...pools, ...services] };
  },
};
