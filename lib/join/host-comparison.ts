import type { Rehearsal } from './rehearsal';
import type { HostReadiness } from './types';

/** The join or the CNI makes these, so a bare host's say nothing. */
const SET_BY_JOIN = /^(?:CNI |Kubelet (?!version|cloud-provider)|Network tunnel)/;

/** A program and its Node spell one version differently: "v1.6.20~ds1" and "1.6.20". */
const release = (value: string) => value.replace(/\bv?(\d+\.\d+\.\d+)\S*$/, '$1');

/** Each setting that is known of both the host and its peer. Without the peer's report, those of its Node. */
export function compareWithPeer({ topology, machine, peer }: Rehearsal): HostReadiness['compared'] {
  return topology.comparison.flatMap(({ group, name, sides }) => {
    const [own, peers] = [machine, peer].map(
      (one) => sides.flat().find((holder) => holder.name === one?.name)?.value,
    );
    if (own === undefined || peers === undefined || SET_BY_JOIN.test(`${group} ${name}`)) return [];
    const differs =
      name === 'version' && group !== 'Kernel' ? release(own) !== release(peers) : own !== peers;
    return { setting: `${group}: ${name}`, own, peers, differs };
  });
}
