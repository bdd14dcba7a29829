import { isRecord } from '@/lib/parse/kubernetes/values';

/** A key that leads to null is not looked into. */
interface Keys {
  [key: string]: Keys | null;
}

const keys = (names: string, nested: Keys = {}): Keys => ({
  ...Object.fromEntries(names.split(/\s+/).map((name) => [name, null])),
  ...nested,
});

const networking = keys('serviceSubnet podSubnet dnsDomain');
const endpoint = keys('advertiseAddress bindPort');
const api = keys('controlPlaneEndpoint', endpoint);
const external = keys('endpoints caFile certFile keyFile');
const LOCAL_ETCD = 'dataDir extraArgs serverCertSANs peerCertSANs';
const IMAGE = 'imageRepository imageTag';

// An alpha version grew from release to release, so its lists hold every key that it ever had.
const ALPHA_CLUSTER = `kubernetesVersion certificatesDir imageRepository unifiedControlPlaneImage auditPolicy
  featureGates clusterName apiServerCertSANs apiServerExtraArgs controllerManagerExtraArgs schedulerExtraArgs
  apiServerExtraVolumes controllerManagerExtraVolumes schedulerExtraVolumes`;
const ALPHA_MASTER = `${ALPHA_CLUSTER} kubeProxy kubeletConfiguration nodeName noTaintMaster criSocket token tokenTTL
  tokenUsages tokenGroups`;
const ALPHA_JOIN = `caCertPath discoveryFile discoveryToken discoveryTokenAPIServers discoveryTimeout tlsBootstrapToken
  token clusterName discoveryTokenCACertHashes discoveryTokenUnsafeSkipCAVerification featureGates`;
const alphaEtcd = { local: keys(`image ${LOCAL_ETCD}`), external };
const firstRegistration = keys('name criSocket taints kubeletExtraArgs');

const V1ALPHA1 = {
  MasterConfiguration: keys(
    `${ALPHA_MASTER} cloudProvider authorizationModes authorizationMode privilegedPods imagePullPolicy selfHosted
    featureFlags discovery secrets`,
    {
      api: keys('advertiseAddresses externalDNSNames port', api),
      networking,
      etcd: keys(`image selfHosted ${LOCAL_ETCD}`, external),
    },
  ),
  NodeConfiguration: keys(
    `${ALPHA_JOIN} nodeName criSocket discovery masterAddresses secrets apiPort discoveryPort`,
  ),
};

const V1ALPHA2 = {
  MasterConfiguration: keys(`${ALPHA_MASTER} bootstrapTokens nodeRegistration`, {
    api,
    networking,
    etcd: alphaEtcd,
  }),
  NodeConfiguration: keys(`${ALPHA_JOIN} nodeName criSocket nodeRegistration`),
};

const V1ALPHA3 = {
  ClusterConfiguration: keys(`${ALPHA_CLUSTER} controlPlaneEndpoint`, { networking, etcd: alphaEtcd }),
  InitConfiguration: keys('bootstrapTokens', { nodeRegistration: firstRegistration, apiEndpoint: endpoint }),
  JoinConfiguration: keys(`${ALPHA_JOIN} controlPlane`, {
    nodeRegistration: firstRegistration,
    apiEndpoint: endpoint,
  }),
};

/** The kinds of v1beta1 to v1beta4. */
function beta(version: 1 | 2 | 3 | 4): Record<string, Keys> {
  const from = (first: number, names: string) => (version >= first ? names : '');
  const until = (last: number, names: string) => (version <= last ? names : '');
  const component = keys(`extraArgs extraVolumes ${from(4, 'extraEnvs')}`);
  const nodeRegistration = keys(
    `${from(2, 'ignorePreflightErrors')} ${from(3, 'imagePullPolicy')} ${from(4, 'imagePullSerial')}`,
    firstRegistration,
  );
  const run = `${from(3, 'skipPhases patches')} ${from(4, 'dryRun timeouts')}`;
  return {
    ClusterConfiguration: keys(
      `kubernetesVersion controlPlaneEndpoint certificatesDir imageRepository featureGates clusterName
      ${until(2, 'useHyperKubeImage')}
      ${from(4, 'proxy encryptionAlgorithm certificateValidityPeriod caCertificateValidityPeriod')}`,
      {
        networking,
        etcd: {
          local: keys(`${IMAGE} ${LOCAL_ETCD} ${from(4, 'extraEnvs')}`),
          external: keys(from(4, 'httpEndpoints'), external),
        },
        apiServer: keys(`certSANs ${until(3, 'timeoutForControlPlane')}`, component),
        controllerManager: component,
        scheduler: component,
        dns: keys(`${IMAGE} ${until(2, 'type')} ${from(4, 'disabled')}`),
      },
    ),
    InitConfiguration: keys(`bootstrapTokens ${from(2, 'certificateKey')} ${run}`, {
      nodeRegistration,
      localAPIEndpoint: endpoint,
    }),
    JoinConfiguration: keys(`caCertPath ${run}`, {
      nodeRegistration,
      discovery: keys(`file tlsBootstrapToken ${until(3, 'timeout')}`, {
        bootstrapToken: keys('token apiServerEndpoint caCertHashes unsafeSkipCAVerification'),
      }),
      controlPlane: keys(from(2, 'certificateKey'), { localAPIEndpoint: endpoint }),
    }),
  };
}

const VERSIONS = new Map(
  Object.entries<Record<string, Keys>>({
    v1alpha1: V1ALPHA1,
    v1alpha2: V1ALPHA2,
    v1alpha3: V1ALPHA3,
    v1beta1: beta(1),
    v1beta2: beta(2),
    v1beta3: beta(3),
    v1beta4: beta(4),
  }),
);

function strangers(value: unknown, known: Keys, fold: (key: string) => string): string[][] {
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => {
    const match = Object.entries(known).find(([name]) => fold(name) === fold(key));
    // A key with no value sets nothing, and may be the prose that follows.
    if (!match) return inner === null ? [] : [[key]];
    return match[1] ? strangers(inner, match[1], fold).map((path) => [key, ...path]) : [];
  });
}

/** The path of each key that this kind and version does not have. None for a version or kind that is not known. */
export function unknownKeys(config: unknown, kind: string, version: string): string[][] {
  const known = Object.entries(VERSIONS.get(version) ?? {}).find(([name]) => name === kind)?.[1];
  // Early releases did not mind a key's case.
  const fold = (key: string) => (version.includes('alpha') ? key.toLowerCase() : key);
  return known ? strangers(config, keys('apiVersion kind metadata', known), fold) : [];
}
