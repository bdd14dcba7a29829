import { CHECKS } from '@/lib/checks/catalogue';
import { GET } from '@/lib/checks/commands';
import type { Finding } from '@/lib/checks/finding';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { groupBy } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { count, list } from '@/lib/util/words';
import type { NextStep, Report, ReportNode } from './report';

const MOST_STEPS = 4;
const MOST_HOSTS = 12;
/** Unexplained, these say only that something is wrong on a host. */
const NEED_THEIR_HOST = [
  'node-not-ready',
  'node-not-registered',
  'cni-agent-not-running',
  'etcd-member-unreachable',
  'etcd-quorum-lost',
  'control-plane-component-down',
];

type Judged = Pick<Report, 'nodes' | 'findings' | 'checks'>;

/** `dashboardCluster` is the live cluster that collected reports can go straight into. */
export function nextSteps(
  { nodes, findings, checks }: Judged,
  dashboardCluster: string | undefined,
): NextStep[] {
  const collect = (machines: ReportNode[], why: string): NextStep[] => {
    const names = machines
      .map(({ name }) => name)
      .filter((name) => name !== UNNAMED_HOST)
      .slice(0, MOST_HOSTS);
    const destination = dashboardCluster ? ['--into', dashboardCluster] : ['-o', 'reports'];
    return names.length > 0
      ? [{ command: sh`plumbline collect ${names} --sudo ${destination}`, on: [], why }]
      : [];
  };
  const unreported = nodes.filter(({ hostEvidence }) => !hostEvidence?.time);

  function toDecide({ check, settle, title, nodes: blamed }: Finding): NextStep[] {
    const masters = nodes.filter(({ roles }) => roles.includes('control-plane'));
    return [
      ...(check === 'apiserver-unreachable'
        ? collect(masters, 'The API is down, so only the masters themselves can show why.')
        : []),
      ...(settle?.command
        ? [{ command: settle.command, on: settle.on ? [settle.on] : [], why: settle.text }]
        : []),
      ...(NEED_THEIR_HOST.includes(check)
        ? collect(
            unreported.filter(({ name }) => blamed.includes(name)),
            `${title}: only the host can show why.`,
          )
        : []),
    ];
  }

  const waiting = [...groupBy(checks, ({ needs }) => needs)].sort(([, a], [, b]) => b.length - a.length);
  const toComplete = waiting.flatMap(([command, results]): NextStep[] => {
    const titles = results.map(({ id }) => CHECKS.find((check) => check.id === id)?.title ?? id);
    const why = `${count(results.length, 'check')} would use it: ${list(titles, 3)}.`;
    return command === GET.hostReports ? collect(unreported, why) : [{ command, on: [], why }];
  });

  const decisive = findings.filter(({ causedBy }) => causedBy === null).flatMap(toDecide);
  // Once there is a cause to act on, checks that merely lack evidence would only distract.
  const hasAlarm = findings.some(({ severity }) => severity === 'error');
  const steps = groupBy([...decisive, ...(hasAlarm ? [] : toComplete)], ({ command }) => command);
  return [...steps.values()].map(([first]) => first).slice(0, MOST_STEPS);
}
