import type { HostFacts } from '@/lib/evidence/host-facts';
import { originOf } from '@/lib/evidence/known';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { newestOf } from '@/lib/evidence/order';
import { etcdEvents, speakerOf, type LogEvent } from '@/lib/topology/etcd/log';
import { eventsOn } from '@/lib/topology/host';
import { hasPassed } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, sum, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { authorOf } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ETCD_LOG } from '@/lib/fixes/etcd/commands';
import { serviceOn } from '@/lib/fixes/etcd/installation';

/** etcd reports a sync only when it takes over a second, which any disk may do once. */
const REPEATED = 3;
const SLOWEST_SYNC_MS = 10;
const MANY_SECONDS = /^(?:\d+m\d|[2-9][.s]|\d\d+(?:\.\d+)?s)/;

/** Go prints a duration to the nanosecond. */
const rounded = (took = '') => took.replace(/(\.\d)\d+s$/, '$1s');

interface Slow {
  name: string;
  event: LogEvent;
  isRecent: boolean;
}

function measuredOn(facts: HostFacts) {
  const [host] = facts.on('host');
  if (host?.etcdSyncMs === undefined) return undefined;
  const text = `99th percentile of fdatasync: ${host.etcdSyncMs} ms`;
  return { isQuick: host.etcdSyncMs < SLOWEST_SYNC_MS, quote: quoteHost(originOf(host, 'etcdSyncMs'), text) };
}

function isSlow(facts: HostFacts, { event, isRecent }: Slow, isHurting: boolean): boolean {
  const syncs = eventsOn(facts, 'etcd-slow-sync');
  if (event.type === 'etcd-heartbeat-late') {
    // A starved CPU delays heartbeats too, so this takes more.
    const isStalling = eventsOn(facts, 'etcd-request-took-seconds').length > 0;
    return isHurting && isRecent && syncs.length === 0 && isStalling && !measuredOn(facts)?.isQuick;
  }
  const times = sum(syncs.map((each) => each.count));
  const isLong = syncs.some(({ values }) => MANY_SECONDS.test(values?.took ?? ''));
  return event === newestOf(syncs) && (times >= REPEATED || (isRecent && (isHurting || isLong)));
}

function problemOf(topology: Topology, slow: NonEmpty<Slow>, harm: LogEvent[]): EtcdProblem {
  const [{ name, event }] = slow;
  const { dataDir = '/var/lib/etcd', settings } = serviceOn(topology, name);
  const measure = {
    text: 'Measure the disk as etcd uses it. The 99th percentile of fdatasync should be under 10 ms.',
    on: name,
    command: sh`sudo fio --name=plumbline --directory=${dataDir} --rw=write --bs=2300 --size=22m --fdatasync=1 --unlink=1`,
  };
  const measured = measuredOn(topology.facts.host(speakerOf(event)));
  const timed = slow.filter((each) => each.event.values?.took);
  const isPast = !slow.some(({ isRecent }) => isRecent);
  return {
    severity: isPast ? 'info' : harm.length > 0 ? 'error' : 'warning',
    nodes: slow,
    title: `The disk under etcd on ${who(slow, 'member')} ${isPast ? 'was too slow earlier' : 'is too slow'}`,
    effect:
      'etcd waits for the disk before every write and heartbeat. Requests time out, leaders are lost, and the scheduler and controller manager restart when they miss their leases.',
    settle: (event.values?.took ?? measured) ? undefined : measure,
    compared: [
      ...timed.map((each) => ({
        label: `fdatasync on ${each.name}`,
        value: rounded(each.event.values?.took),
        wrong: true,
      })),
      { label: 'Expected', value: 'under 10 ms' },
    ],
    evidence: [
      ...[...slow.map((each) => each.event), ...harm.slice(0, 2)].map(quoteEvent),
      ...(measured ? [measured.quote] : []),
    ],
    fix: {
      steps: [
        {
          text: 'See what else keeps that disk busy, and move it away.',
          on: name,
          command: 'iostat -x 1 5; sudo pidstat -d 1 5',
        },
        {
          text: `Put ${dataDir} on an SSD of its own: stop the member, copy the folder, mount the new disk there, and start it.`,
        },
        {
          text: `Until then, heartbeat-interval 500 and election-timeout 5000 in ${settings}, on every member, make elections rarer.`,
        },
      ],
      warning: 'Move one member at a time. With a single member, the API is down meanwhile.',
      confirm: measure,
    },
  };
}

export const etcdSlowDisk = etcdCheck({
  id: 'etcd-slow-disk',
  title: "etcd's disk is too slow",
  explanation:
    'etcd syncs its log to disk before it answers a write. On an SD card, a spinning disk or shared storage that can take longer than an election timeout, and the whole control plane stalls now and then.',
  proof: 'etcd logs syncs that take seconds. It is an error once leaders are lost or requests time out.',
  quietOn: [
    'An occasional request of 100 ms',
    'One sync of just over a second',
    'A slow moment more than half an hour before a host report or a dump',
  ],
  remedy: 'Give etcd a fast disk of its own.',
  breaks: ['etcd-member'],
  find(topology) {
    const { facts, machines } = topology;
    const isRecent = (event: LogEvent) => !hasPassed(event, machines);
    // Every start of a cluster has its election.
    const elections = etcdEvents(facts, 'etcd-election').filter(({ count }) => count > 1);
    const harm = [...etcdEvents(facts, 'etcd-leader-lost', 'etcd-request-failed'), ...elections].filter(
      isRecent,
    );
    const slow = etcdEvents(facts, 'etcd-slow-sync', 'etcd-heartbeat-late')
      .map((event) => ({ name: authorOf(topology, event).machine, event, isRecent: isRecent(event) }))
      .filter((each) => isSlow(facts.host(speakerOf(each.event)), each, harm.length > 0));
    return isNonEmpty(slow) ? [problemOf(topology, slow, harm)] : [];
  },
  couldShow: ({ facts }) => facts.all('logTail').some(({ program }) => program === 'etcd'),
  needs: ETCD_LOG,
});
