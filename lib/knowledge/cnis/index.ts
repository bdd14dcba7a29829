import { calico } from './calico';
import { canal } from './canal';
import { cilium } from './cilium';
import { flannel } from './flannel';
import { kubeRouter } from './kube-router';
import { OTHERS, UNKNOWN_CNI } from './others';
import type { Allocator, CniProfile } from './profile';
import { weave } from './weave';

/** Where a name fits several, the first has it. */
export const CNIS: CniProfile[] = [canal, flannel, calico, cilium, weave, kubeRouter, ...OTHERS];

const BY_ID = new Map(CNIS.map((cni) => [cni.id, cni]));

export const cniProfile = (id: string | undefined): CniProfile => BY_ID.get(id ?? '') ?? UNKNOWN_CNI;

export const cniTitle = (id: string): string =>
  id === UNKNOWN_CNI.id ? UNKNOWN_CNI.title : (BY_ID.get(id)?.title ?? id);

/** A CNI's own address manager goes by the CNI's name. */
export const allocatorOf = ({ ipam }: { ipam: string }): Allocator => cniProfile(ipam).allocator ?? {};

export const isPartOf = (cni: string | undefined, whole: string): boolean =>
  cni === whole || !!cniProfile(whole).parts?.includes(cni ?? '');
