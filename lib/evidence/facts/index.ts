/**
 * In every fact, a missing field is unknown. A field known to be empty is null or an empty list.
 * Addresses and ranges are valid and canonical (lib/net), MACs are lower case, times are ISO 8601.
 */
import type * as cni from './cni';
import type * as contact from './contact';
import type * as etcd from './etcd';
import type * as kubernetes from './kubernetes';

export type * from './cni';
export type * from './contact';
export type * from './etcd';
export type * from './kubernetes';

export interface FactTypes {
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
}

export type FactKind = keyof FactTypes;
