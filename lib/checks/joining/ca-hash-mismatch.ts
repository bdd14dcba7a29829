import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import type { Compared } from '@/lib/checks/finding';
import { quoteEvent } from '@/lib/topology/quote';
import { PRINT_JOIN_COMMAND } from '@/lib/knowledge/installers/kubeadm';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { runOn, sawJoin, stalledAt, type Stalled } from '@/lib/topology/joins/attempts';
import { HOST_IS_LISTED, runPrintedCommand } from '@/lib/fixes/joins';

function wordsFor({ event }: Stalled): [why: string, effect: string] {
  if (event.type === 'join-hash-missing')
    return [
      'the command has no --discovery-token-ca-cert-hash',
      'Without it the host cannot tell its cluster from an impostor, so kubeadm refuses.',
    ];
  if (event.type === 'join-hash-malformed')
    return [
      'the CA hash in the command is malformed',
      'It must be "sha256:" and 64 hexadecimal digits. It was probably cut short in copying.',
    ];
  return [
    "the CA hash in the command is not this cluster's",
    'The token is good, but the server shows another CA than the one pinned. The command was miscopied, or dates from before the cluster was reset and made again.',
  ];
}

function hashesOf({ name, event }: Stalled, topology: Topology): Compared[] {
  const pinned = runOn(topology, name, 'join')?.caHash;
  if (!pinned || !event.subject || pinned === event.subject) return [];
  return [
    { label: `Pinned on ${name}`, value: pinned, wrong: true },
    { label: "The server's CA", value: event.subject },
  ];
}

function describe(joins: NonEmpty<Stalled>, topology: Topology): Problem {
  const [first] = joins;
  const [why, effect] = wordsFor(first);
  return {
    severity: 'error',
    nodes: joins,
    title: `${who(joins, 'host')} cannot join: ${why}`,
    effect,
    compared: hashesOf(first, topology),
    evidence: joins.map(({ event }) => quoteEvent(event)),
    fix: {
      steps: [PRINT_JOIN_COMMAND, runPrintedCommand(first.name)],
      warning:
        'Take the hash from a master, not from the error, and do not skip the verification: the hash is what proves that the server is yours.',
      confirm: HOST_IS_LISTED,
    },
  };
}

export const caHashMismatch: Check = {
  id: 'ca-hash-mismatch',
  family: 'joining',
  title: "Join pins another CA than the cluster's",
  explanation:
    "A join command pins the hash of the cluster's CA. kubeadm init makes a new CA after each reset, so a command that was saved from an earlier cluster fails even with a new token in it.",
  proof:
    "kubeadm join says that the CA's public key is not pinned, or that the hash is missing or malformed.",
  quietOn: ['Token errors, which start with the same words', 'A later try that got further'],
  remedy: 'Use the current hash.',
  breaks: ['preflight', 'registration'],
  run(topology) {
    if (!sawJoin(topology)) return NOT_APPLICABLE;
    const joins = stalledAt(topology, 'join-hash-unpinned', 'join-hash-missing', 'join-hash-malformed');
    return [...groupBy(joins, ({ event }) => event.type).values()].map((alike) => describe(alike, topology));
  },
};
