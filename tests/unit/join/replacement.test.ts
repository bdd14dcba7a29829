import { describe, expect, it } from 'vitest';
import { combine } from '@/lib/evidence/evidence';
import { replacementSteps } from '@/lib/join/replacement';
import { recogniseReplacementOutput } from '@/lib/join/replacement-output';
import { goSilent } from '@/tests/support/faults';
import { evidenceOf } from '@/tests/support/paste';
import {
  ALL_UP,
  apiFails,
  apiSays,
  endpoints,
  failing,
  leaderless,
  members,
  toK3s,
  up,
  urlOf,
} from '@/tests/unit/checks/etcd/evidence';
import { deleteNode, MASTER, sceneOf, type Scene } from './scene';

type Situation = Scene & {
  pastes?: string[];
  confirmed?: ('backup' | 'remove-member')[];
  issued?: boolean;
  joined?: boolean;
};

function stepsIn({ pastes = [], confirmed = [], issued = false, joined = false, ...scene }: Situation) {
  const newcomer = { ...MASTER, replaces: 'cp-3', ...scene.newcomer };
  const pasted = combine(
    pastes.flatMap((text, n) => [evidenceOf(text, `${n}.txt`), recogniseReplacementOutput(text, `${n}.txt`)]),
  );
  const change = (cluster) => goSilent(cluster.node('cp-3'));
  return replacementSteps({ ...sceneOf({ change, ...scene, newcomer }), pasted, confirmed, issued, joined });
}

const commandsIn = (situation: Situation, name: string) =>
  stepsIn(situation).flatMap((step) => (step.name === name ? step.steps.map(({ command }) => command) : []));

const DOWN = [members(1, 2, 3), endpoints(up(1), up(2), failing(3))];
const REMOVED = [members(1, 2), endpoints(up(1), up(2), failing(3))];
const LOST = [members(1, 2, 3), endpoints(leaderless(1), failing(2), failing(3)), apiFails('timeout')];
const SAVED = 'Snapshot saved at /var/lib/etcd/before-replacing-cp-3.db\n';
const idOf = (n: number) => `${n}e9e05c52164694d`;
const listOf = (...numbers: number[]) =>
  `$ etcdctl member list\n${numbers.map((n) => `${idOf(n)}, started, cp-${n}, ${urlOf(n, 2380)}, ${urlOf(n)}, false`).join('\n')}`;
const tableOf = (...numbers: number[]) =>
  [
    '+----+',
    '| ID | STATUS | NAME | PEER ADDRS | CLIENT ADDRS | IS LEARNER |',
    '+----+',
    ...numbers.map((n) => `| ${idOf(n)} | started | cp-${n} | ${urlOf(n, 2380)} | ${urlOf(n)} | false |`),
    '+----+',
  ].join('\n');
const removalOf = (n: number) => `Member ${idOf(n)} removed from cluster cdf818194e3a8c32`;
const haproxy = (...hosts: number[]) =>
  `root@lb:~# cat /etc/haproxy/haproxy.cfg\nlisten apiserver\n  bind *:6443\n${hosts.map((n) => `  server cp${n} 192.168.56.1${n}:6443 check`).join('\n')}`;
const UNREAD = { more: [apiSays(true)] };
const JOINED = { more: REMOVED, change: deleteNode('cp-3'), issued: true, joined: true };

describe('replacing a master', () => {
  it.each<[string, Situation, string]>([
    ['it is dead', { more: DOWN }, 'done waiting'],
    ['it is alive', { more: ALL_UP, change: undefined }, 'waiting'],
    ['it is a worker', { more: ALL_UP, newcomer: { replaces: 'worker-1' } }, 'failed'],
    ['quorum is lost', { more: LOST, confirmed: ['backup'] }, 'failed'],
    ['the backup failed', { more: DOWN, pastes: ['Error: context deadline exceeded'] }, 'done waiting'],
    ['the backup is pasted', { more: DOWN, pastes: [SAVED] }, 'done done waiting'],
    ['the backup is vouched for', { more: DOWN, confirmed: ['backup'] }, 'done unconfirmed waiting'],
    [
      'etcd contradicts the operator',
      { more: DOWN, pastes: [SAVED], confirmed: ['remove-member'] },
      'done done waiting',
    ],
    ['the member is removed', { more: REMOVED, pastes: [SAVED] }, 'done done done waiting'],
    [
      'the Node is deleted',
      { more: REMOVED, pastes: [SAVED], change: deleteNode('cp-3') },
      'done done done done waiting',
    ],
    [
      'only the Node is deleted, with etcd unread',
      { ...UNREAD, pastes: [SAVED], change: deleteNode('cp-3') },
      'done done waiting',
    ],
    ['a pasted list has it', { ...UNREAD, pastes: [SAVED, tableOf(1, 2, 3)] }, 'done done waiting'],
    [
      'its removal is pasted',
      { ...UNREAD, pastes: [SAVED, tableOf(1, 2, 3), removalOf(3)] },
      'done done done waiting',
    ],
    [
      "another's removal is pasted",
      { ...UNREAD, pastes: [SAVED, listOf(1, 2, 3), removalOf(2)] },
      'done done waiting',
    ],
    [
      'a later list lacks it',
      { ...UNREAD, pastes: [SAVED, listOf(1, 2, 3), tableOf(1, 2)] },
      'done done done waiting',
    ],
    ['a list that is cut short lacks it', { ...UNREAD, pastes: [SAVED, listOf(1)] }, 'done done waiting'],
    [
      'its namesake is joining',
      { more: ALL_UP, change: undefined, newcomer: { name: 'cp-3' }, pastes: [SAVED], issued: true },
      'done done done done waiting',
    ],
    [
      'the balancer still has it',
      { ...JOINED, pastes: [SAVED, haproxy(1, 2, 3, 4)] },
      'done done done done done waiting',
    ],
    [
      'the balancer is updated',
      { ...JOINED, pastes: [SAVED, haproxy(1, 2, 3), haproxy(1, 2, 4)] },
      'done done done done done done',
    ],
    [
      'k3s removes the member with the Node',
      {
        ...UNREAD,
        newcomer: { method: 'k3s' },
        change: (cluster) => [toK3s(cluster), goSilent(cluster.node('cp-3'))],
        pastes: ['INFO[0000] Snapshot on-demand-cp-1-1773144000 saved.'],
      },
      'done done skipped waiting',
    ],
  ])('%s', (_, situation, states) => {
    const steps = stepsIn(situation);
    const open = states.split(' ');
    expect(steps.map(({ state }) => state)).toEqual([...open, ...Array(6 - open.length).fill('locked')]);
    expect(steps.slice(open.length).flatMap((step) => step.steps)).toEqual([]);
  });

  it('removes the member by its id, through a survivor', () => {
    expect(commandsIn({ more: DOWN, pastes: [SAVED] }, 'remove-member')).toEqual([
      expect.stringMatching(/exec etcd-cp-1 .* member remove a3$/),
    ]);
    expect(commandsIn({ ...UNREAD, pastes: [SAVED, tableOf(1, 2, 3)] }, 'remove-member')).toEqual([
      expect.stringContaining(`member remove ${idOf(3)}`),
    ]);
  });

  it('shows recovery without quorum', () => {
    expect(stepsIn({ more: LOST })[0].steps.find(({ harm }) => harm === 'data-loss')).toMatchObject({
      on: 'cp-1',
      command: expect.stringContaining('--force-new-cluster'),
    });
  });
});
