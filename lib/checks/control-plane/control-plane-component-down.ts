import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import type { FixStep, Quote } from '@/lib/checks/finding';
import { onEach, readKubeletLog } from '@/lib/checks/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteHost, quoteLogTail, quoteValue } from '@/lib/checks/quote';
import { exists, runs } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { isSilent, isStarting } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';

/** Each needs those before it, so only the first that is down on a master is reported. */
const CHAIN = [['etcd'], ['kube-apiserver'], ['kube-controller-manager', 'kube-scheduler']];

const EFFECTS: Record<string, string> = {
  etcd: 'The API server there has no storage, so it fails too.',
  'kube-apiserver': "Whoever uses this master's address cannot reach the cluster. Running pods carry on.",
  'kube-controller-manager':
    'Unless another master takes over, no pod is replaced and no new node gets a pod range.',
  'kube-scheduler': 'Unless another master takes over, new pods stay Pending.',
};

interface Down {
  name: string;
  machine: Machine;
  program: string;
  /** Its manifest is gone, rather than the program failing. */
  missing: boolean;
  quote: Quote;
}

const BAD_FLAG =
  /(?:unknown flag: |provided but not defined: |invalid argument .{0,200}? for "?)(--?[a-z][\w-]+)/;

const manifestOf = (program: string) => `/etc/kubernetes/manifests/${program}.yaml`;

function seenOnHost({ facts, install }: Topology, { name }: Machine, program: string) {
  const manifest = exists(facts, name, manifestOf(program));
  const process = runs(facts, name, program);
  const container = facts.on(name, 'container').find((each) => each.program === program);
  // A process that keeps dying can be caught alive. A report holds only its newest log, which then ends in the reason.
  const tail = facts.on(name, 'logTail').find((each) => each.program === program && each.origin.time);
  if (tail && BAD_FLAG.test(tail.lines.join('\n'))) {
    return { missing: false, quote: quoteHost(tail.origin, `${program} exits as soon as it starts.`) };
  }
  if (process?.is ?? container?.running) return 'up';
  if (container)
    return {
      missing: false,
      quote: quoteHost(container.origin, `The ${program} container has exited.`, 'exited'),
    };
  if (!process || !manifest) return undefined;
  if (manifest.is)
    return {
      missing: false,
      quote: quoteHost(process.origin, `${program} has a manifest, and is not among the processes.`),
    };
  const hasSiblings = CHAIN.flat().some(
    (other) => other !== 'etcd' && exists(facts, name, manifestOf(other))?.is,
  );
  const isRequired = program !== 'etcd' && install.installer !== 'rke2' && hasSiblings;
  return isRequired
    ? { missing: true, quote: quoteHost(manifest.origin, `${manifestOf(program)} is missing.`, 'missing') }
    : undefined;
}

function seenInApi({ facts }: Topology, machine: Machine, program: string) {
  const pod = machine.pods.find(({ name }) => name === `${program}-${machine.name}`);
  // The etcd checks judge etcd's pod.
  if (program === 'etcd' || pod?.ready !== false || isSilent(machine) || facts.one('apiContact')?.failure)
    return undefined;
  return {
    missing: false,
    quote: quoteValue(pod.origin, `Pod ${pod.name}`, 'not ready', pod.stuckOn ?? pod.phase ?? 'unknown'),
  };
}

function downOn(machine: Machine, topology: Topology): Down[] {
  // A joining master's pods turn ready one by one.
  const isJoining = isStarting(machine);
  const judged = CHAIN.map((programs) =>
    programs.flatMap((program) => {
      const onHost = seenOnHost(topology, machine, program);
      const down = onHost === 'up' || !onHost ? !isJoining && seenInApi(topology, machine, program) : onHost;
      return down ? { name: machine.name, machine, program, ...down } : [];
    }),
  );
  const etcdIsJudged = topology.etcd.members.some(
    ({ machine: name, state }) => name === machine.name && state === 'down',
  );
  return judged.slice(etcdIsJudged ? 1 : 0).find(({ length }) => length > 0) ?? [];
}

function repair({ machine, program, missing }: Down, { facts, install }: Topology): FixStep[] {
  const on = machine.name;
  if (missing) {
    const phase = program.replace('kube-', '');
    const config =
      "kubectl -n kube-system get configmap kubeadm-config -o jsonpath='{.data.ClusterConfiguration}'";
    return [
      {
        text: `Put its manifest back, or have kubeadm write it from the cluster's config, which this prints: ${config}`,
        on,
        command: sh`sudo kubeadm init phase control-plane ${phase} --config CONFIG-FILE`,
      },
    ];
  }
  const lastWords = facts
    .on(on, 'logTail')
    .find((tail) => tail.program === program)
    ?.lines.join('\n');
  const flag = BAD_FLAG.exec(lastWords ?? '')?.[1];
  const edit = sh`sudoedit ${manifestOf(program)}`;
  if (flag)
    return [
      {
        text: `Correct or remove ${flag} in its manifest. The kubelet then starts it again.`,
        on,
        command: edit,
      },
    ];
  return [
    {
      text: lastWords
        ? 'Its last lines are above. Read further back if they do not name the cause.'
        : 'Read why it exits.',
      on,
      command: sh`sudo sh -c ${`tail -n 30 /var/log/pods/kube-system_${program}-*/*/*.log`}`,
    },
    ...(lastWords
      ? []
      : [readKubeletLog(machine, install, 'If it has no log, the kubelet never started it, and says why.')]),
    {
      text: 'If a flag or a path is wrong, correct it in the manifest. Keep no backup in that folder: the kubelet would run it too.',
      on,
      command: edit,
    },
  ];
}

function describe(group: NonEmpty<Down>, topology: Topology): Problem {
  const [{ program, missing, name }] = group;
  return {
    subject: `${program}:${name}`,
    severity: 'error',
    nodes: group,
    affects: program === 'etcd' || program === 'kube-apiserver' ? group : [],
    title: `${program} ${missing ? 'has no manifest' : 'is down'} on ${who(group, 'master')}`,
    effect: EFFECTS[program] ?? '',
    evidence: group.flatMap((down) => [...quoteLogTail(topology.facts, down.name, program), down.quote]),
    fix: {
      steps: onEach(group, (down) => repair(down, topology)),
      confirm: {
        text: 'Its pod is ready.',
        command: sh`kubectl -n kube-system get pod ${`${program}-${name}`}`,
      },
    },
  };
}

export const controlPlaneComponentDown: Check = {
  id: 'control-plane-component-down',
  family: 'control-plane',
  title: 'Control-plane component down',
  explanation:
    "The kubelet runs the control plane from the files in /etc/kubernetes/manifests. When the API server is the one that fails, kubectl can show nothing; the master's own processes and pod logs still do.",
  proof:
    'A static pod has a manifest and no process, its container has exited, its pod is not ready, or its manifest is gone.',
  quietOn: [
    'The deprecated componentstatuses',
    'Managed control planes',
    "A joining master's first two minutes",
    'Components that fail only because an earlier one has',
  ],
  remedy: 'Repair what its last log lines name.',
  explainedBy: [
    'etcd-quorum-lost',
    'etcd-member-unreachable',
    'kubelet-not-running',
    'host-disk-full',
    'pod-cidr-outside-cluster-cidr',
  ],
  run(topology, { byCause }) {
    const { install, machines, facts } = topology;
    if (install.managedBy || install.installer === 'k3s') return NOT_APPLICABLE;
    const masters = machines.all.filter(isMaster);
    const down = byCause(masters.flatMap((machine) => downOn(machine, topology)));
    const problems = down.flatMap((group) =>
      [...groupBy(group, ({ program, missing }) => `${program} ${missing}`).values()].map((alike) =>
        describe(alike, topology),
      ),
    );
    const apiIsCurrent = !facts.one('apiContact')?.failure;
    return unlessUnseen(
      problems,
      masters.some(
        ({ name, pods }) =>
          runs(facts, name) ?? (apiIsCurrent && pods.some((pod) => pod.name.startsWith('kube-apiserver'))),
      ),
    );
  },
};
