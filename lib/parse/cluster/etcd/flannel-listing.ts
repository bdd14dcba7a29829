import type { Format } from '@/lib/parse/format';

const LEASES = /^\/[\w./-]{1,200}\/subnets\/?$/;

/** A listing of the leases, or of a folder above them, shows that there are no others. */
export const flannelListing: Format = {
  name: "flannel's keys in etcd",
  read(section, found) {
    const args = section.command('etcdctl')?.args ?? [];
    const isRecursive = args.some((word) => /^(--prefix|--recursive|-r)$/.test(word));
    const listsLeases = isRecursive || (args.includes('ls') && args.some((word) => LEASES.test(word)));
    const isNarrowed = args.some((word) => /^--limit|\/subnets\/./.test(word));
    if (listsLeases && !isNarrowed && section.lines.some(({ text }) => text.includes('/subnets/')))
      found.whole('flannelLease');
  },
};
