import type { ProbeOutcome } from '@/lib/topology/links/link-evidence';

/** `meaning` completes a sentence about a link, and says what was and was not proved. */
export const OUTCOME_WORDS: Record<ProbeOutcome, { label: string; meaning: string }> = {
  passed: {
    label: 'Passed',
    meaning: 'small and full-size pings cross the pod network, and both hosts forward',
  },
  'forwarding-unproved': {
    label: 'Forwarding unproved',
    meaning: 'pings cross the pod network at full size, but both hosts are not yet known to forward to pods',
  },
  'full-size-untried': {
    label: 'Full size untried',
    meaning: 'small pings cross the pod network; full-size ones were not tried',
  },
  'underlay-only': {
    label: 'Hosts only',
    meaning: 'the hosts ping each other; the pod network was not probed',
  },
  'underlay-down': { label: 'Host unreachable', meaning: "pings to the host's own address are lost" },
  'overlay-down': { label: 'Overlay down', meaning: 'pings over the pod network are lost' },
  'full-size-lost': { label: 'Full size lost', meaning: 'small pings pass and full-size ones are lost' },
  lossy: { label: 'Lossy', meaning: 'many pings over the pod network are lost' },
  'icmp-filtered': { label: 'ICMP filtered', meaning: 'ICMP seems to be filtered, so pings prove nothing' },
  'peer-down': {
    label: 'Node away',
    meaning: 'one end was down or starting when it was probed, or has fallen silent since',
  },
  contradicted: { label: 'Contradicted', meaning: "the other end's probes show the opposite" },
  'not-run': { label: 'Not run', meaning: 'ping is missing on the host, or may not run there' },
};
