import type { BundleProfile } from './bundle';
import { ciliumBugtool, ciliumSysdump } from './cilium';
import { clusterInfoDump, kindLogs, kubespray, sonobuoy, troubleshoot } from './kubernetes';
import { microk8sInspect } from './microk8s';
import {
  insights,
  installGather,
  installGatherHost,
  mustGather,
  mustGatherWrapper,
  sosreport,
} from './openshift';
import { harvester, harvesterNode, rancherLogs } from './rancher';
import { talosSupport } from './talos';

/** Where several have the same top, a file goes to the first that reads it. */
export const BUNDLES: readonly BundleProfile[] = [
  troubleshoot,
  mustGather,
  mustGatherWrapper,
  insights,
  installGather,
  installGatherHost,
  sosreport,
  sonobuoy,
  rancherLogs,
  harvester,
  harvesterNode,
  ciliumSysdump,
  ciliumBugtool,
  microk8sInspect,
  talosSupport,
  kindLogs,
  kubespray,
  clusterInfoDump,
];
