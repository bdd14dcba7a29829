import type { Format, Found } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';
import { ipOf, macOf } from './addresses';
import { ipCall } from './ip-command';
import { matching, operandsOf, markMatching, wordAfter } from './lines';

const IP = String.raw`(?<ip>[\da-f.:]{3,45})`;
const STATE = 'PERMANENT|NOARP|REACHABLE|STALE|DELAY|PROBE|FAILED|INCOMPLETE';
const ROWS = [
  String.raw`^${IP}(?:\s+dev (?<device>\S+))?(?:\s+lladdr (?<mac>\S+))?\s(?:[a-z\d_/ ]{0,80} )?(?:${STATE})(?: proto \w+)?$`,
  // arp -a, then arp -n.
  String.raw`^\S+ \(${IP}\) at (?<mac>\S+) (?:\[\w+\] )?(?:PERM)? {0,2}on (?<device>\S+)$`,
  String.raw`^${IP}\s+(?:ether\s+(?<mac>\S+)\s+[CMP]{1,3}|\(incomplete\))\s+(?<device>\S+)$`,
].map((pattern) => new RegExp(pattern));

/** A listing of one device is whole for that scope. */
export function markWholeByDevice(
  found: Found,
  kind: 'neighbour' | 'fdb',
  selectors: string[] | undefined,
): void {
  if (selectors?.length === 0) found.whole(kind);
  if (selectors?.length === 2 && selectors[0] === 'dev') found.whole(kind, selectors[1]);
}

function selectorsOf(section: Section): string[] | undefined {
  const [call, arp] = [ipCall(section, 'neighbour'), section.command('arp')];
  if (call) return call.family === 6 ? undefined : call.selectors;
  return arp && operandsOf(arp).length === 0 ? [] : undefined;
}

export const neighbours: Format = {
  name: 'ip neigh',
  read(section, found) {
    const selectors = selectorsOf(section);
    const lines = found.unread;
    const rows = ROWS.flatMap((pattern) => matching(lines, pattern));
    for (const { line, groups } of rows) {
      const ip = ipOf(groups.ip);
      const device = groups.device ?? wordAfter(selectors ?? [], 'dev');
      if (ip && device) found.add('neighbour', { ip, device, mac: macOf(groups.mac) ?? null }, line);
    }
    if (rows.length > 0) markMatching(found, /^Address\s+HWtype\s/);
    if (rows.length > 0 || section.raw.trim() === '') markWholeByDevice(found, 'neighbour', selectors);
  },
};
