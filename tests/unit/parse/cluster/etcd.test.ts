import { expect, it } from 'vitest';
import { collapsed, fixture, FIXTURES } from './fixtures';
import { diagnosePaste, factsIn, isWhole } from '@/tests/support/paste';

const forms = (pattern: RegExp) => FIXTURES.filter((name) => pattern.test(name));

it.each(forms(/member-list/))('reads the members in %s, and no health', (name) => {
  for (const text of [fixture(name), collapsed(fixture(name))]) {
    const { members } = diagnosePaste(text).etcd;
    expect(members.map((member) => `${member.name} ${member.state}`).sort()).toEqual(
      [1, 2, 3].map((n) => `etcd${n} unknown`),
    );
    expect(isWhole(text, 'etcdMember')).toBe(true);
  }
});

it('keeps all 64 bits of an id', () => {
  expect(factsIn(fixture('etcdctl-v3-member-list.json.txt'), 'etcdMember')[2].id).toBe('c9fc153c8569ce26');
});

it.each(forms(/endpoint-status/))('finds one leader for every endpoint in %s', (name) => {
  const facts = factsIn(fixture(name), 'etcdEndpoint');
  const leader = facts.find(({ memberId, leaderId }) => memberId === leaderId);
  expect(facts).toMatchObject(Array(3).fill({ leaderId: leader.memberId, version: '3.4.23' }));
});

it.each(forms(/health/))('reads %s', (name) => {
  expect(factsIn(fixture(name), 'etcdEndpoint').map(({ failure }) => failure)).toEqual(
    Array(3).fill(undefined),
  );
});

it('keeps the loopback endpoints of two hosts apart', () => {
  const ask = (host, answer) =>
    `root@${host}:~# etcdctl endpoint health\nhttps://127.0.0.1:2379 is ${answer}\n`;
  const text =
    ask('a', 'healthy: successfully committed proposal') +
    ask('b', 'unhealthy: failed to commit proposal: context deadline exceeded');
  expect(factsIn(text, 'etcdEndpoint')).toMatchObject([
    { endpoint: 'https://a:2379' },
    { endpoint: 'https://b:2379', failure: { code: 'timeout' } },
  ]);
});

it("reads the gateway's status and alarms", () => {
  const reply =
    '{"header":{"cluster_id":"16","member_id":"255"},"version":"3.5.1","errors":["memberID:255 alarm:NOSPACE "]}';
  const text = `$ curl -d {} https://10.0.0.1:2379/v3/maintenance/status\n${reply}`;
  expect(factsIn(text, 'etcdEndpoint')).toMatchObject([
    { endpoint: 'https://10.0.0.1:2379', memberId: 'ff', leaderId: null },
  ]);
  expect(factsIn(text, 'etcdAlarm')).toEqual([{ memberId: 'ff', alarm: 'NOSPACE' }]);
  expect(factsIn('$ etcdctl alarm disarm\nmemberID:255 alarm:NOSPACE', 'etcdAlarm')).toEqual([]);
});

const [KEY, VALUE] = ['/coreos.com/network/config', '{"Network":"10.5.0.0/16"}'];

it.each([
  [`etcdctl set ${KEY} '${VALUE}'`, ['etcd-v2']],
  [`etcdctl put ${KEY} '${VALUE}'`, ['etcd-v3']],
  [`$ etcdctl get ${KEY}\n${VALUE}`, ['etcd-v2']],
  [`$ etcdctl get ${KEY}\n${KEY}\n${VALUE}`, ['etcd-v3']],
  [`$ etcdctl set ${KEY} '${VALUE}'\nError: unknown command "set" for "etcdctl"`, []],
])("tells flannel's store in %j", (text, stores) => {
  expect(factsIn(text, 'flannelConfig').map(({ store }) => store)).toEqual(stores);
});

it('vouches for a prefix only when all of it was read', () => {
  const output = `${KEY}\n${VALUE}\n/coreos.com/network/subnets/10.5.1.0-24\n{"PublicIP":"10.0.0.2"}`;
  const whole = `$ etcdctl get --prefix /coreos.com/network\n${output}`;
  expect(factsIn(whole, 'flannelLease')).toMatchObject([{ subnets: ['10.5.1.0/24'], publicIp: '10.0.0.2' }]);
  expect([whole, output].map((text) => factsIn(text, 'flannelLookup').length)).toEqual([1, 0]);
});
