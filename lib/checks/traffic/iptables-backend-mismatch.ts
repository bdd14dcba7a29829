import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import type { IptablesBackend } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { cniFixes, siteOf } from '@/lib/fixes/cni';
import { rebooting } from '@/lib/fixes/hosts';
import type { Machine } from '@/lib/topology/machines';
import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { sh } from '@/lib/util/shell';
import { count, who } from '@/lib/util/words';

const COUNT_BOTH = "sudo iptables-legacy-save | grep -c '^-A'; sudo iptables-nft-save | grep -c '^-A'";

interface Split extends Fault {
  /** What the host's own `iptables` uses. */
  own: IptablesBackend | undefined;
}

function quoteRules(
  backend: IptablesBackend,
  { origin, count: rules, kubernetes }: Known<'iptablesRules'>,
): Quote {
  const whose = kubernetes ? ", with the cluster's own" : '';
  return quoteHost(
    origin,
    `iptables-${backend}: ${count(rules, kubernetes === undefined ? 'line' : 'rule')}${whose}`,
    backend,
  );
}

function look({ facts }: Machine, cluster: ClusterView): Split | undefined {
  const [program] = facts.on('iptables');
  const listed = facts.on('iptablesRules');
  // Plain iptables may be the very backend that was also asked by name.
  const rulesIn = (backend: IptablesBackend) =>
    listed.find((rules) => rules.backend === backend) ??
    (program?.backend === backend ? listed.find((rules) => !rules.backend) : undefined);
  const [nft, legacy] = [rulesIn('nft'), rulesIn('legacy')];
  const own = program?.backend;
  if (nft?.count && legacy?.count)
    return { own, quotes: [quoteRules('nft', nft), quoteRules('legacy', legacy)] };
  // Short of the rules, the programs that write them may differ.
  const pod = cluster.facts.all('podIptables').find(({ backend }) => backend !== own);
  if (!program || !pod || nft?.count === 0 || legacy?.count === 0) return undefined;
  const quotes = [
    quoteHost(program.origin, `The host's iptables uses ${program.backend}.`, program.backend),
    quoteHost(pod.origin, `A pod's iptables uses ${pod.backend}.`, pod.backend),
  ];
  return program.legacyTables || pod.legacyTables ? { own, quotes, likely: true } : undefined;
}

function describe(splits: Group<Split>, topology: Topology): Words {
  const [{ name: on, own = 'nft' }] = splits;
  const other = own === 'nft' ? 'legacy' : 'nft';
  const cniStep = cniFixes(topology).setIptablesBackend?.(siteOf(topology), own);
  return {
    title: `iptables rules on ${who(splits)} are split between the nft and legacy backends`,
    effect:
      "Packets pass both sets, and neither sees the other: one's ACCEPT does not undo the other's DROP, and their NAT rules compete. Services, DNS or pods' outgoing traffic fail, while each listing looks right.",
    settle: { text: 'Count the rules in each.', on, command: COUNT_BOTH },
    fix: {
      steps: [
        {
          text: `Find which program writes to ${other}, by its chains' names. Upgrade it or set it to ${own}; if it cannot use ${own}, move the host to ${other} with update-alternatives instead.`,
          on,
          command: sh`sudo ${`iptables-${other}-save`} | grep '^:'`,
        },
        ...(cniStep ? [cniStep] : []),
        ...rebooting(splits, topology, {
          text: `Drain ${splits.length > 1 ? `${who(splits)} one at a time, and reboot each` : 'the node and reboot it'}, which clears both sets. Uncordon it afterwards.`,
          on: splits.length > 1 ? undefined : on,
          command: 'sudo reboot',
        }),
      ],
      warning: "The reboot stops that node's pods. Do one node at a time.",
      confirm: { text: 'One of the two counts is 0.', on, command: COUNT_BOTH },
    },
  };
}

export const iptablesBackendMismatch = machineCheck({
  id: 'iptables-backend-mismatch',
  family: 'traffic',
  title: 'Rules in both iptables backends',
  explanation:
    'iptables 1.8 can keep its rules in the kernel in two ways, nft and legacy. The host, kube-proxy and the CNI each bring their own iptables, and when they choose differently each sees only its own rules, while packets must pass all of them.',
  proof: 'Both backends hold rules on one host.',
  quietOn: [
    'The warning about legacy tables, when those are empty',
    "The kubelet's own hint and canary chains",
    "firewalld's own nftables table",
  ],
  remedy: 'Make every program use one backend, and reboot to clear the other.',
  breaks: ['cni-agent-ready'],
  look,
  couldShow: ({ facts }) => facts.on('iptablesRules').some(({ backend }) => backend === 'legacy'),
  describe,
});
