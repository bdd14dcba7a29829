import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { peerListFor, wholePeerList } from '@/lib/collector/peer-list';
import { collectorScript } from '@/lib/collector/script';
import { FactIndex } from '@/lib/evidence/fact-index';
import { letsIn } from '@/lib/topology/firewall/firewall';
import { run } from '@/tests/lab/lab';
import { sandbox, SANDBOX_SCRIPT } from '@/tests/lab/sandbox';
import { buildCluster } from '@/tests/support/cluster';
import { NOW } from '@/tests/support/objects';
import { evidenceOf, factsIn } from '@/tests/support/paste';
import { planFor } from '@/tests/support/peer-plan';

/** The sandbox has cp-1's addresses. One more namespace, behind a real VXLAN tunnel, answers for the workers. */
const NETWORK = `
  ip netns add far
  ip link add eth0 type veth peer name eth0 netns far
  for side in '' '-n far'; do
    [ -z "$side" ] && remote=21 || remote=11
    ip $side link add flannel.1 type vxlan id 1 dstport 8472 dev eth0 remote 192.168.56.$remote
    ip $side link set eth0 up
    ip $side link set flannel.1 up
  done
  ip addr add 192.168.56.11/24 dev eth0
  ip addr add 10.244.0.0/16 dev flannel.1
  ip addr add fd00:56::11/64 dev eth0 nodad
  ip -n far addr add fd00:56::21/64 dev eth0 nodad
  for n in 1 2 3 4; do
    ip -n far addr add 192.168.56.2$n/24 dev eth0
    ip -n far addr add 10.244.$n.0/16 dev flannel.1
  done
  ip netns exec far nft 'add table ip t; add chain ip t c { type filter hook input priority 0; }
    add rule ip t c ip daddr 10.244.1.0 ip length > 1400 quota until 7300 bytes drop comment "heals after five"
    add rule ip t c ip daddr 10.244.2.0 drop
    add rule ip t c ip daddr 10.244.3.0 ip length > 1400 drop
    add rule ip t c ip daddr 192.168.56.24 icmp sequence 2 drop'
  ip route add unreachable 192.168.56.25
  ip route add blackhole 10.244.5.0/24`;

const plan = planFor(buildCluster({ masters: 1, workers: 5 }));
const NETWORK_SCRIPT = collectorScript({ scope: 'network' });

function collect(input: string, { shell = ['dash'], env = {}, files = {} } = {}) {
  const { folder } = sandbox({ '/boot': NETWORK, ...files });
  return run('sh', [SANDBOX_SCRIPT, folder, '0', ...shell], { input, env });
}

/** By peer: the results to its underlay address, its overlay address and at full size. */
const resultsIn = (report: string) =>
  Object.fromEntries(
    factsIn(report, 'peerProbe').map(({ peer, underlay, overlay, fullSize }) => [
      peer,
      [underlay, overlay, fullSize].flatMap((pings) => pings?.result ?? []).join(' '),
    ]),
  );

describe("the collector's probes", () => {
  it('find the host by its address, and measure each peer', async () => {
    const report = await collect(collectorScript({ peers: plan }));
    expect(resultsIn(report)).toEqual({
      'worker-1': 'answered answered answered',
      'worker-2': 'answered timeout timeout',
      'worker-3': 'answered answered timeout',
      'worker-4': 'answered answered answered',
      'worker-5': 'unreachable unreachable',
    });
    expect(factsIn(report, 'peerProbe').find(({ peer }) => peer === 'worker-4')).toMatchObject({
      on: 'box',
      plannedAt: new Date(NOW).toISOString(),
      underlay: { target: '192.168.56.24', loss: 0.2, rttMs: expect.any(Number) },
      fullSize: { target: '10.244.4.0', loss: 0, bytes: 1450 },
    });
    expect(factsIn(report, 'probe')).toEqual([]);
  });

  it("run in the network form, which tells nothing of the container's files, with busybox's ping", async () => {
    const report = await collect(NETWORK_SCRIPT, {
      shell: ['busybox', 'sh'],
      env: { NODE_NAME: 'cp-1', PLUMBLINE_PEERS: peerListFor(plan, 'cp-1') },
      files: { '/bin/ping': '#!/bin/sh\nexec busybox ping "$@"\n', '/etc/machine-id': `${'a'.repeat(32)}\n` },
    });
    expect(resultsIn(report)).toMatchObject({
      'worker-1': 'answered answered not-run',
      'worker-2': 'answered timeout not-run',
      'worker-5': 'unreachable unreachable',
    });
    expect(report).toMatch(/^==== plumbline host report 1 host=cp-1 .* scope=network ====$/m);
    expect(report).not.toMatch(/^plumbline\$ (cat|ls|ps|ss|iptables --version)\b/m);
  });

  it("take the size afresh when a peer's route comes back as they begin", async () => {
    const byWiderDevice = '10.244.4.0/24 dev eth0';
    const report = await collect(NETWORK_SCRIPT, {
      env: { NODE_NAME: 'cp-1', PLUMBLINE_PEERS: peerListFor(plan, 'cp-1') },
      files: {
        '/boot': `${NETWORK}\nip route add ${byWiderDevice}`,
        '/bin/ping': `#!/bin/sh\ncase $* in *10.244.4.0) ip route del ${byWiderDevice} 2>/dev/null ;; esac\nexec /usr/bin/ping "$@"\n`,
      },
    });
    const { fullSize } = factsIn(report, 'peerProbe').find(({ peer }) => peer === 'worker-4');
    expect(fullSize).toMatchObject({ result: 'answered', bytes: 1450 });
  });

  it('reach IPv6 peers, and run no word of the list', async () => {
    const lines = [
      'planned $(touch /tmp/ran)',
      'node box - - 1 2 3 4 $(touch /tmp/ran)',
      'node six fd00:56::21 fd00:56::21\r',
      'node `touch /tmp/ran` 192.168.56.21 -',
      'node semicolon 192.168.56.21;touch${IFS}/tmp/ran -',
      'node option 192.168.56.21 -f',
    ];
    const report = await collect(`${NETWORK_SCRIPT}\nls /tmp`, {
      shell: ['bash'],
      env: { PLUMBLINE_PEERS: lines.join('\n') },
    });
    expect(resultsIn(report)).toEqual({ six: 'answered answered answered', option: 'answered' });
    expect(report).toContain('-M do -s 1452 fd00:56::21');
    expect(report).toMatch(/ end of plumbline host report ====\n$/);
  });

  it('take a missing ping or nft for unknown', async () => {
    const report = await collect(
      NETWORK_SCRIPT.replace(/^has\(\) \{/m, '$& case $1 in ping* | nft) return 1 ;; esac;'),
      {
        env: { NODE_NAME: 'cp-1', PLUMBLINE_PEERS: peerListFor(plan, 'cp-1') },
        files: { '/boot': `${NETWORK}\niptables-nft -A INPUT -p udp --dport 53 -j DROP` },
      },
    );
    expect(resultsIn(report)['worker-1']).toBe('not-run not-run not-run');
    const facts = new FactIndex(evidenceOf(report));
    expect(facts.all('firewallChain')).not.toEqual([]);
    expect(letsIn(facts.host('cp-1'), { protocol: 'udp', port: 8472 }, '192.168.56.21').result).toBe(
      'unknown',
    );
  });

  it('are not sent by a host that is no Node', async () => {
    const report = await collect(collectorScript({ scope: 'network', peers: plan }), {
      env: { NODE_NAME: 'other' },
    });
    expect(report).toContain('plumbline: not a Node of the cluster');
    expect(report).not.toContain('PING ');
  });
});

// Only the part that reads the list is run here. It prints addresses, and cannot dial them.
describe.each(['awk', 'busybox awk'])('the peer list, read by %s', (awk) => {
  const reader = readFileSync('lib/collector/parts/peers.sh', 'utf8').replace('awk -v', `${awk} -v`);

  async function peersIn(list: string, HOST = 'me') {
    const input = `${reader}\nown_addresses() { :; }\nown_peers | sed 1d`;
    const output = await run('dash', [], { input, env: { HOST, NODE_NAME: '', PLUMBLINE_PEERS: list } });
    return output.split('\n').filter(Boolean);
  }

  it('gives each host of a large cluster the peers of the plan', async () => {
    const large = planFor(buildCluster({ workers: 27, zones: ['a', 'b', 'c', 'd', 'e', 'f'] }));
    for (const { name } of large.targets) {
      const planned = large.peersOf(name)?.map((peer) => Object.values(peer).join(' '));
      expect((await peersIn(wholePeerList(large), name)).toSorted()).toEqual(planned?.toSorted());
    }
  });

  it('refuses addresses that are no peer, in any spelling', async () => {
    const refused =
      `127.0.0.1 0.0.0.0 169.254.7.7 100.100.100.200 224.0.0.1 255.255.255.255 0251.254.7.7 10.1 10.0.0.256
      2851995905 example.test ::1 :: fe80::1 ff02::1 ::ffff:10.0.0.1 fd00:ec2::254 fd00:ec2:0::254 fd00:0ec2::254
      fd00::1%eth0 fd00::1::2 fd00:1`.split(/\s+/);
    for (const ip of refused)
      expect(await peersIn(`node me - - 1 2\nnode a ${ip} 10.0.0.1\nnode b fd00:: ${ip}`)).toEqual([
        'b fd00:: -',
      ]);
  });

  it('stops at 16 peers', async () => {
    const steps = Array.from({ length: 40 }, (_, n) => n + 1);
    const rows = steps.map((n) => `node n${n} 10.0.0.${n} -`);
    expect(await peersIn([`node me - - ${steps.join(' ')}`, ...rows].join('\n'))).toHaveLength(16);
  });

  it.each([
    ['W1', ['w1'], true],
    ['w1.example.test', ['w1'], true],
    ['w1', ['w1.example.test'], true],
    ['w1.b.test', ['w1.a.test'], false],
    ['w1', ['w1.a.test', 'w1.b.test'], false],
  ])('takes the host %s for one of %j: %s', async (host, names, isFound) => {
    const rows = [...names, 'other'].map((name, n) => `node ${name} 10.0.0.${n + 1} -`);
    expect(await peersIn(['steps 1', ...rows].join('\n'), host)).toHaveLength(isFound ? 1 : 0);
  });
});
