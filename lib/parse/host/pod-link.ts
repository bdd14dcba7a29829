import { cniNamedIn } from '@/lib/knowledge/cnis/names';
import type { Format } from '@/lib/parse/format';
import { matching } from './lines';

/** These, and a CNI's, share the host's network, so their eth0 is the host's. */
const HOST_NETWORK_POD = /kube-|etcd|debug/;
const LISTED = /^(?:\d+: eth0@if\d+: |eth0: flags=)\S+\s+mtu (?<mtu>\d{3,5})/;
const BARE = /^(?<mtu>\d{3,5})$/;

export const podLink: Format = {
  name: "a pod's interface",
  read(section, found) {
    const command = section.commands.find(
      ({ pod }) => pod && !HOST_NETWORK_POD.test(pod) && !cniNamedIn(pod),
    );
    if (!command) return;
    const pattern = command.args.includes('/sys/class/net/eth0/mtu') ? BARE : LISTED;
    for (const { line, groups } of matching(section.lines, pattern))
      found.add('podLink', { mtu: Number(groups.mtu) }, line);
  },
};
