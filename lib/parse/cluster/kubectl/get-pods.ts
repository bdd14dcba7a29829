import { CNIS } from '@/lib/knowledge/cnis';
import { ANY_AGENT } from '@/lib/knowledge/cnis/names';
import { isObjectName } from './request';
import { AGE, readTable, shortAge, withoutKind, type Table } from './table';
import type { PodFact, ProgramFact } from '@/lib/evidence/facts';
import { AGENT_PODS } from '@/lib/evidence/facts/cni';
import { canonicalIp } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';

const READY = /^(\d{1,3})\/(\d{1,3})$/;
const PHASES: [RegExp, PodFact['phase']][] = [
  [/^(Running|CrashLoopBackOff|NotReady)$/, 'Running'],
  [
    /^(Pending|ContainerCreating|PodInitializing|Init:.*|ImagePullBackOff|ErrImage.*|SchedulingGated)$/,
    'Pending',
  ],
  [/^(Completed|Succeeded)$/, 'Succeeded'],
  [/^(Failed|Evicted|OutOf.*|NodeAffinity|Shutdown|Terminated)$/, 'Failed'],
];
const NOT_STUCK = /^(Running|Pending|Completed|Succeeded|Failed|Terminating|Unknown|NotReady)$/;
const STATIC_PODS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd'] as const;
/** The end of a name that a controller made up. Its alphabet has no vowels. */
const GENERATED = /-[bcdfghjklmnpqrstvwxz2456789]{5}$/;

export const statusOf = (status: string): Partial<PodFact> => ({
  phase: PHASES.find(([pattern]) => pattern.test(status))?.[1],
  terminating: status === 'Terminating',
  stuckOn: NOT_STUCK.test(status) ? undefined : status.replace(/^Init:\d+\/\d+$/, 'PodInitializing'),
});

function placement(
  [address = '', node = '']: string[],
  { phase, terminating }: Partial<PodFact>,
): Partial<PodFact> {
  const ip = canonicalIp(address);
  if (!ip && address !== '<none>') return {};
  // A pod in "Error" may have ended for good, and its address may be another's by now.
  const ips = !ip ? [] : phase || terminating ? [ip] : undefined;
  return { ips, node: isObjectName(node) ? node : undefined };
}

function row(words: string[]): PodFact | undefined {
  const at = words.findIndex((word) => READY.test(word));
  const [ready = '', status = '', restarts = '', ...rest] = words.slice(at);
  const [age = '', ...wide] = rest.slice(rest[1] === 'ago)' ? 2 : 0);
  const name = withoutKind(words[at - 1] ?? '', /^(po|pods?)$/);
  const namespace = words[at - 2];
  const isNamed = isObjectName(name) && isObjectName(namespace ?? name);
  if (!isNamed || !/^[A-Z][\w:/]*$/.test(status) || !/^\d{1,9}$/.test(restarts) || !AGE.test(age)) return;
  const [, up, all] = READY.exec(ready) ?? [];
  const state = statusOf(status);
  return {
    name,
    namespace,
    ...state,
    ready: up === all && state.phase === 'Running',
    ageSeconds: shortAge(age),
    restarts: Number(restarts),
    ...placement(wide, state),
  };
}

/** A static pod is named after its program and its node. Applications run an etcd too. */
export function programOf(pod: PodFact, siblings: ReadonlySet<string>): ProgramFact | undefined {
  const program = STATIC_PODS.find((each) => pod.name.startsWith(`${each}-`));
  if (!program || (pod.namespace ?? 'kube-system') !== 'kube-system') return undefined;
  const host = pod.name.slice(program.length + 1);
  const isLikely = program === 'etcd' ? siblings.has(`kube-apiserver-${host}`) : !GENERATED.test(pod.name);
  if (pod.node ? pod.node !== host : !isLikely) return undefined;
  return { program, host, ready: pod.ready, pod: { namespace: 'kube-system', name: pod.name } };
}

const table: Table<'pod'> = {
  kind: 'pod',
  header: /^(NAMESPACE\s+)?NAME\s+READY\s+STATUS\s+RESTARTS\b/,
  rowStart: /^(\S+\s+){1,2}\d{1,3}\/\d{1,3}(\s+[A-Z]|$)/,
  row,
};

const CNI_WORDS = CNIS.map(({ id }) => id.replace(/^kube-/, '(?:kube-)?')).join('|');
const NAMES_CNI = new RegExp(String.raw`^(?:[\w./-]+=)?(?:${CNI_WORDS}|${ANY_AGENT})$`);

/** The one selector or pattern that narrows the listing is a CNI's name. */
function listsAgents({ commands: [command, other] }: Section): boolean {
  if (!command || other || command.args.some((word) => word.startsWith('--field-selector'))) return false;
  const selector = / (?:-l|--selector)[ =]?(\S+)/.exec(command.args.join(' '))?.[1];
  const patterns = command.pipes.map(([program = '', ...words]) =>
    program.endsWith('grep') ? words.filter((word) => !/^-[iE]+$/.test(word)).join(' ') : '',
  );
  const filters = [...(selector ? [selector] : []), ...patterns];
  return (
    filters.length > 0 && filters.every((filter) => filter.split('|').some((part) => NAMES_CNI.test(part)))
  );
}

export const getPods: Format = {
  name: 'kubectl get pods',
  read(section, found) {
    const rows = readTable(table, section, found);
    if (rows.length > 0 && listsAgents(section)) {
      const origin = { ...found.where, line: section.line };
      found.addObservations([{ kind: 'pod', origin, whole: true, scope: AGENT_PODS, facts: [] }], []);
    }
    const names = new Set(rows.map(({ fact }) => fact.name));
    for (const { fact, line } of rows) {
      const program = programOf(fact, names);
      if (program) found.add('program', program, line);
    }
  },
};
