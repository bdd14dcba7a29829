import { machineCheck } from '@/lib/checks/machine-check';
import type { Compared } from '@/lib/checks/finding';
import { who } from '@/lib/util/words';
import { runOn, sawJoin, stalledOn, type Stalled } from '@/lib/topology/joins/attempts';
import { joinWithNewCommand } from '@/lib/fixes/joins';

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

function hashesOf({ name, machine, event }: Stalled): Compared[] {
  const pinned = runOn(machine.facts, 'join')?.caHash;
  if (!pinned || !event.subject || pinned === event.subject) return [];
  return [
    { label: `Pinned on ${name}`, value: pinned, wrong: true },
    { label: "The server's CA", value: event.subject },
  ];
}

export const caHashMismatch = machineCheck({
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
  look(machine) {
    const join = stalledOn(machine, 'join-hash-unpinned', 'join-hash-missing', 'join-hash-malformed');
    return join && { ...join, kind: join.event.type };
  },
  couldShow: sawJoin,
  needs: null,
  describe(joins) {
    const [first] = joins;
    const [why, effect] = wordsFor(first);
    return {
      title: `${who(joins, 'host')} cannot join: ${why}`,
      effect,
      compared: hashesOf(first),
      fix: {
        ...joinWithNewCommand(first.name),
        warning:
          'Take the hash from a master, not from the error, and do not skip the verification: the hash is what proves that the server is yours.',
      },
    };
  },
});
