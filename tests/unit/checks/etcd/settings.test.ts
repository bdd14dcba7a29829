import { describe, expect, test } from 'vitest';
import { alarms, commandsOf, diagnose, observed, outcomeOf, reportOn } from '@/tests/support/diagnose';
import { setFlag } from '@/tests/support/faults';
import { ALL_UP, endpoints, failing, member, members, unchanged, unstarted, up, urlOf } from './evidence';

const etcdFlag = (host: string, flag: string, value?: string) => (cluster) =>
  setFlag(cluster.get('Pod', `etcd-${host}`), flag, value);

const plain = (url: string) => url.replace('https', 'http');
const GIB = 1024 ** 3;

describe('etcd-cluster-id-mismatch', () => {
  const apart = up(1, { clusterId: 'c2', memberId: 'b1', leaderId: 'b1' });

  test('blames the minority, even when it is asked first', () => {
    const list = members(...[1, 2, 3].map((n) => member(n, { clusterId: 'c1' })));
    const report = diagnose(
      unchanged,
      {},
      list,
      endpoints(apart, up(2, { leaderId: 'a2' }), up(3, { leaderId: 'a2' })),
    );
    expect(alarms(report)).toEqual([
      'error etcd-cluster-id-mismatch cp-1',
      '  error etcd-member-unreachable cp-1',
    ]);
    expect(commandsOf(report, 'etcd-cluster-id-mismatch')).toMatch(/exec etcd-cp-2 .* member remove a1/);
  });

  test("says when the other cluster's endpoint is no member's", () => {
    const stranger = { ...apart, endpoint: urlOf(9) };
    const report = reportOn([], members(1, 2, 3), endpoints(up(1), up(2), up(3), stranger));
    expect(alarms(report)).toEqual(['error etcd-cluster-id-mismatch 192.168.56.19']);
    expect(report.findings[0]?.fix.steps[0]?.text).toContain('take it out of the endpoints');
  });

  test('finds "new" on an added member, and not on a founder', () => {
    const asFounder = etcdFlag('cp-3', 'initial-cluster-state', 'new');
    expect(alarms(diagnose(asFounder, {}, members(1, 2, unstarted(3))))).toEqual([
      'error etcd-cluster-id-mismatch cp-3',
      '  error etcd-unstarted-member cp-3',
    ]);
    expect(alarms(diagnose(asFounder, {}, ...ALL_UP))).toEqual([]);
  });
});

describe('etcd-peer-scheme-mismatch', () => {
  const stored = member(2, { peerUrls: [plain(urlOf(2, 2380))] });

  test.each([urlOf(2, 2380), 'https://0.0.0.0:2380'])(
    'compares the stored URL with the listener %s',
    (listener) => {
      const report = diagnose(etcdFlag('cp-2', 'listen-peer-urls', listener), {}, members(1, stored, 3));
      expect(alarms(report)[0]).toBe('error etcd-peer-scheme-mismatch cp-2');
      expect(commandsOf(report, 'etcd-peer-scheme-mismatch')).toContain(
        `member update a2 --peer-urls=${urlOf(2, 2380)}`,
      );
    },
  );

  test('passes a member that differs only from the others, and a plain metrics port', () => {
    const mixed = diagnose(
      etcdFlag('cp-2', 'listen-peer-urls', stored.peerUrls[0]),
      {},
      members(1, stored, 3),
    );
    expect(outcomeOf(mixed, 'etcd-peer-scheme-mismatch')).toBe('passed');
    expect(alarms(diagnose(etcdFlag('cp-2', 'listen-metrics-urls', 'http://0.0.0.0:2381')))).toEqual([]);
  });

  test('needs the flags beside a member list', () => {
    expect(outcomeOf(reportOn([], members(1, stored, 3)), 'etcd-peer-scheme-mismatch')).toBe(
      'needs-evidence',
    );
  });
});

describe('etcd-peer-url-loopback', () => {
  const local = (n: number) => member(n, { peerUrls: [`https://localhost:238${n}`] });

  test('is the cause of a second member that never starts', () => {
    const report = reportOn([], members(local(1), unstarted(2, { learner: true })));
    expect(alarms(report)).toEqual([
      'error etcd-peer-url-loopback cp-1',
      '  warning etcd-unstarted-member 192.168.56.12',
    ]);
    expect(commandsOf(report, 'etcd-peer-url-loopback')).toContain(
      `member update a1 --peer-urls=${urlOf(1, 2381)}`,
    );
  });

  test('stays quiet on a single member, and on members that share a host', () => {
    expect(alarms(reportOn([], members(local(1))))).toEqual([]);
    expect(alarms(reportOn([], members(local(1), local(2), local(3))))).toEqual([]);
    expect(alarms(reportOn([], members(local(1), 2, 3), endpoints(up(1), up(2), up(3))))).toEqual([]);
  });
});

describe('etcd-cert-missing-san', () => {
  const uncovered = (endpoint: string) => failing(2, 'name-not-in-certificate', endpoint);

  test('blames the member whose advertised address is not covered', () => {
    const report = diagnose(unchanged, {}, members(1, 2, 3), endpoints(up(1), uncovered(urlOf(2)), up(3)));
    expect(alarms(report)).toEqual(['error etcd-cert-missing-san cp-2']);
    expect(commandsOf(report, 'etcd-cert-missing-san')).toContain('kubeadm init phase certs etcd-server');
  });

  test('is only likely when nothing says what the member advertises', () => {
    expect(reportOn([], endpoints(uncovered(urlOf(2)))).findings).toMatchObject([{ certainty: 'likely' }]);
  });

  test('stays quiet on an alias or a tunnel of our own', () => {
    const alias = endpoints(up(1), uncovered('https://cp-2.vpn.example:2379'), up(3));
    expect(alarms(diagnose(unchanged, {}, members(1, 2, 3), alias))).toEqual([]);
    expect(alarms(reportOn([], endpoints(uncovered('https://localhost:12379'))))).toEqual([]);
  });
});

describe('etcd-without-tls', () => {
  test('is one warning for all plain members', () => {
    const open = [1, 2, 3].map((n) => member(n, { clientUrls: [plain(urlOf(n))] }));
    expect(alarms(reportOn([], members(...open)))).toEqual(['warning etcd-without-tls cp-1 cp-2 cp-3']);
  });

  test('finds a plain listener that is not advertised', () => {
    const report = diagnose(etcdFlag('cp-1', 'listen-client-urls', `${urlOf(1)},http://0.0.0.0:4001`));
    expect(alarms(report)).toEqual(['warning etcd-without-tls cp-1']);
  });

  test('finds TLS without client certificates, from flags or from an answer', () => {
    const noAuth = etcdFlag('cp-1', 'client-cert-auth', 'false');
    expect(alarms(diagnose(noAuth))).toEqual([]);
    const noCa = (cluster) => [noAuth(cluster), etcdFlag('cp-1', 'trusted-ca-file')(cluster)];
    expect(alarms(diagnose(noCa))).toEqual(['warning etcd-without-tls cp-1']);
    const answered = reportOn([], members(1), endpoints(up(1, { anonymous: true })));
    expect(alarms(answered)).toEqual(['warning etcd-without-tls cp-1']);
  });

  test('passes plain http on loopback', () => {
    const local = member(1, { clientUrls: ['http://127.0.0.1:2379'], peerUrls: ['http://localhost:2380'] });
    expect(outcomeOf(reportOn([], members(local)), 'etcd-without-tls')).toBe('passed');
  });
});

describe('etcd-nospace', () => {
  const sized = (dbSize: number, quota?: number) =>
    reportOn([], members(1), endpoints(up(1, { dbSize, quota })), observed('etcdAlarm'));

  test('compacts, defragments the leader last, and disarms', () => {
    const alarm = observed('etcdAlarm', { memberId: 'a2', alarm: 'NOSPACE' });
    const report = diagnose(
      unchanged,
      {},
      members(1, 2, 3),
      endpoints(up(1, { revision: '912' }), up(2), up(3)),
      alarm,
    );
    expect(alarms(report)).toEqual(['error etcd-nospace cp-2']);
    expect(commandsOf(report, 'etcd-nospace').split('\n')).toEqual(
      [
        /snapshot save/,
        /^sudo mv /,
        /compact --physical 912$/,
        /cp-2 .* defrag/,
        /cp-3 .* defrag/,
        /cp-1 .* defrag/,
        /alarm disarm$/,
      ].map((step) => expect.stringMatching(step)),
    );
  });

  test('warns near the quota, and is less sure when the quota is not known', () => {
    expect(sized(1.9 * GIB, 2 * GIB).findings).toMatchObject([{ severity: 'warning', certainty: 'certain' }]);
    expect(sized(1.9 * GIB).findings).toMatchObject([{ severity: 'warning', certainty: 'likely' }]);
  });

  test('passes a large database under a raised quota', () => {
    expect(outcomeOf(sized(1.9 * GIB, 8 * GIB), 'etcd-nospace')).toBe('passed');
    expect(outcomeOf(sized(3 * GIB), 'etcd-nospace')).toBe('passed');
  });
});

describe('etcd-data-corrupt', () => {
  const corrupt = (memberId: string) => observed('etcdAlarm', { memberId, alarm: 'CORRUPT' });

  test('replaces the member that the alarm names, through another', () => {
    const report = diagnose(unchanged, {}, ...ALL_UP, corrupt('a1'));
    expect(alarms(report)).toEqual(['error etcd-data-corrupt cp-1']);
    expect(commandsOf(report, 'etcd-data-corrupt')).toMatch(/crictl exec .*56\.12:2379 .* member remove a1/);
  });

  test('removes nothing when the alarm names no member, or the only one', () => {
    const unnamed = reportOn([], ...ALL_UP, corrupt('0'));
    expect(alarms(unnamed)).toEqual(['error etcd-data-corrupt']);
    for (const report of [unnamed, reportOn([], members(1), corrupt('a1'))]) {
      expect(commandsOf(report, 'etcd-data-corrupt')).not.toMatch(/member remove/);
    }
  });
});
