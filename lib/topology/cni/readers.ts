import { calicoReader } from './calico';
import { canalReader } from './canal';
import { ciliumReader } from './cilium';
import { flannelReader } from './flannel';
import { profileReader } from './other';
import type { CniReader } from './pod-network';

/** In the order in which they are asked whose marks a cluster has. */
export const READERS = new Map(
  Object.entries({ cilium: ciliumReader, canal: canalReader, calico: calicoReader, flannel: flannelReader }),
);

export const readerOf = (cni: string | undefined): CniReader => READERS.get(cni ?? '') ?? profileReader;
