import type { Check } from '@/lib/checks/check';
import certMissingSan from './etcd-cert-missing-san';
import clusterIdMismatch from './etcd-cluster-id-mismatch';
import dataCorrupt from './etcd-data-corrupt';
import evenMemberCount from './etcd-even-member-count';
import memberUnreachable from './etcd-member-unreachable';
import nospace from './etcd-nospace';
import peerSchemeMismatch from './etcd-peer-scheme-mismatch';
import peerUrlLoopback from './etcd-peer-url-loopback';
import quorumLost from './etcd-quorum-lost';
import staleMember from './etcd-stale-member';
import unstartedMember from './etcd-unstarted-member';
import withoutTls from './etcd-without-tls';

/** The most urgent first. */
export const ETCD_CHECKS: Check[] = [
  quorumLost,
  dataCorrupt,
  nospace,
  clusterIdMismatch,
  peerSchemeMismatch,
  peerUrlLoopback,
  certMissingSan,
  staleMember,
  unstartedMember,
  memberUnreachable,
  withoutTls,
  evenMemberCount,
];
