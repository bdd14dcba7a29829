/**
 * In every fact, a missing field is unknown. A field known to be empty is null or an empty list.
 * Addresses and ranges are valid and canonical (lib/net), MACs are lower case, times are ISO 8601.
 */
import type * as cni from './cni';
import type * as contact from './contact';
import type * as etcd from './etcd';
import type * as events from './events';
import type * as host from './host';
import type * as hostCni from './host-cni';
import type * as hostControlPlane from './host-control-plane';
import type * as hostJoining from './host-joining';
import type * as hostNetwork from './host-network';
import type * as hostTraffic from './host-traffic';
import type * as kubernetes from './kubernetes';
import type * as peerProbe from './peer-probe';

export type * from './cni';
export type * from './contact';
export type * from './etcd';
export type * from './events';
export type * from './host';
export type * from './host-cni';
export type * from './host-control-plane';
export type * from './host-joining';
export type * from './host-network';
export type * from './host-traffic';
export type * from './kubernetes';
export type * from './peer-probe';

interface ClusterFactTypes {
  cluster: kubernetes.ClusterFact;
  apiContact: contact.ApiContactFact;
  apiServer: kubernetes.ApiServerFact;
  node: kubernetes.NodeFact;
  pod: kubernetes.PodFact;
  daemonSet: kubernetes.DaemonSetFact;
  program: kubernetes.ProgramFact;
  kubeadmConfig: kubernetes.KubeadmConfigFact;
  serviceRange: kubernetes.ServiceRangeFact;
  expectedHost: kubernetes.ExpectedHostFact;
  flannelConfig: cni.FlannelConfigFact;
  flannelLease: cni.FlannelLeaseFact;
  flannelLookup: cni.FlannelLookupFact;
  calicoPool: cni.CalicoPoolFact;
  calicoBlock: cni.CalicoBlockFact;
  calicoSettings: cni.CalicoSettingsFact;
  ciliumConfig: cni.CiliumConfigFact;
  ciliumNode: cni.CiliumNodeFact;
  etcdMember: etcd.EtcdMemberFact;
  etcdEndpoint: etcd.EtcdEndpointFact;
  etcdAlarm: etcd.EtcdAlarmFact;
  /** A probe that ran in a pod or a container. */
  podProbe: hostTraffic.ProbeFact;
  securityGroup: hostTraffic.SecurityGroupFact;
  sourceCheck: hostTraffic.SourceCheckFact;
  podIptables: hostTraffic.IptablesFact;
  statedRange: cni.StatedRangeFact;
  podCount: cni.PodCountFact;
  podLink: hostNetwork.PodLinkFact;
  bootstrapToken: kubernetes.BootstrapTokenFact;
}

/** These describe the host that their origin names. */
export interface HostFactTypes {
  host: host.HostFact;
  link: hostNetwork.LinkFact;
  route: hostNetwork.RouteFact;
  routingRule: hostNetwork.RoutingRuleFact;
  neighbour: hostNetwork.NeighbourFact;
  fdb: hostNetwork.FdbFact;
  tableDigest: hostNetwork.TableDigestFact;
  setting: host.SettingFact;
  process: host.ProcessFact;
  service: host.ServiceFact;
  container: host.ContainerFact;
  file: host.FileFact;
  fileCopy: host.FileCopyFact;
  listener: host.ListenerFact;
  module: host.ModuleFact;
  swap: host.SwapFact;
  disk: host.DiskFact;
  certificate: hostControlPlane.CertificateFact;
  subnetEnv: hostNetwork.SubnetEnvFact;
  cniConfig: hostCni.CniConfigFact;
  configDrive: host.ConfigDriveFact;
  balancer: hostControlPlane.BalancerFact;
  bgpPeer: hostCni.BgpPeerFact;
  unknownKubeadmKey: hostJoining.UnknownKubeadmKeyFact;
  reservations: hostCni.ReservationsFact;
  manifest: hostControlPlane.ManifestFact;
  kubeadmRun: hostJoining.KubeadmRunFact;
  probe: hostTraffic.ProbeFact;
  peerProbe: peerProbe.PeerProbeFact;
  firewallChain: hostTraffic.FirewallChainFact;
  firewalldZone: hostTraffic.FirewalldZoneFact;
  firewallChange: hostTraffic.FirewallChangeFact;
  iptablesRules: hostTraffic.IptablesRulesFact;
  iptables: hostTraffic.IptablesFact;
  capture: hostTraffic.CaptureFact;
  offload: hostTraffic.OffloadFact;
  event: events.EventFact;
  logTail: events.LogTailFact;
}

export interface FactTypes extends ClusterFactTypes, HostFactTypes {}

export type HostKind = keyof HostFactTypes;

export type FactKind = keyof FactTypes;
