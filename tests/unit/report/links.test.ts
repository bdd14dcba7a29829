import { expect, it } from 'vitest';
import { countLinks } from '@/lib/report/link-counts';
import { linkBetween } from '@/lib/report/links';
import { renderMarkdown } from '@/lib/report/markdown';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { renderText } from '@/lib/report/text';
import { digestOf } from '@/lib/store/digest';
import {
  linkOf,
  minutesAgo,
  nft,
  OVERLAY_LOST,
  pair,
  probed,
  probedEvidence,
  reportOf,
  touching,
} from '../checks/overlay/probed';

const NO_FORWARDING = 'root@n2:~# sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0\n';

it('breaks the links of a host that does not forward, although its pings pass', () => {
  const report = probed({ pastes: [NO_FORWARDING] });
  expect(linkOf(report, 'n1', 'n2')).toMatchObject({ state: 'broken', finding: 'ip-forward-disabled:n2' });
  expect(linkOf(report, 'n1', 'n3')?.state).toBe('measured');
});

it('counts links as a visit to every pair would', () => {
  const report = probed({
    size: 14,
    peers: [1, 3],
    pings: (from, to) =>
      from === 'n9' ? { time: minutesAgo(90) } : touching(['n5'], OVERLAY_LOST)(from, to),
    pastes: [NO_FORWARDING, nft('n1', 'ip saddr 192.168.56.11 udp dport 8472 drop')],
  });
  const visited = (rows, columns) => {
    const counts = { measured: 0, agrees: 0, broken: 0, unknown: 0 };
    for (const a of rows)
      for (const b of columns)
        if (rows !== columns || a.name < b.name) counts[linkBetween(report, a, b).state]++;
    return counts;
  };
  const [left, right] = [report.nodes.slice(0, 6), report.nodes.slice(6)];
  expect(Object.values(countLinks(report))).not.toContain(0);
  expect(countLinks(report)).toEqual(visited(report.nodes, report.nodes));
  expect(countLinks(report, left, right)).toEqual(visited(left, right));
});

it.each([renderText, renderMarkdown])('sums links up in one line (%#)', (render) => {
  const report = probed({ peers: [1], pings: pair('n1', 'n2', OVERLAY_LOST) });
  expect(render(report)).toContain('10 links: 4 measured, 1 broken, 5 not probed.');
});

it("changes the digest with a link's state, and not with its figures", () => {
  const digest = (pings) => {
    const evidence = probedEvidence({ pings: pair('n1', 'n2', pings) });
    return digestOf(evidence, reportOf(evidence));
  };
  expect(digest({ time: minutesAgo(1), overlay: { loss: 0.2, rttMs: 9 } })).toBe(digest({}));
  expect(digest({ fullSize: { result: 'not-run' } })).not.toBe(digest({}));
});

it('gives the same links under pseudonyms', () => {
  const evidence = probedEvidence({ pings: touching(['n1'], OVERLAY_LOST) });
  const report = reportOf(pseudonymise(evidence, 'key'));
  expect(countLinks(report)).toEqual({ measured: 6, broken: 4, agrees: 0, unknown: 0 });
  expect(JSON.stringify(report.links)).not.toContain('"n1"');
});
