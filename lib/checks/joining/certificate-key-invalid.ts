import { machineCheck, type Group, type Words } from '@/lib/checks/machine-check';
import { chain } from '@/lib/fixes/commands';
import { who } from '@/lib/util/words';
import { sawJoin, stalledOn, type Stalled } from '@/lib/topology/joins/attempts';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';

const FAILURES = {
  gone: [
    'the certificates are gone, or were never uploaded',
    'The Secret kubeadm-certs is deleted two hours after an upload, and is never made without --upload-certs.',
  ],
  wrong: [
    'the certificate key does not open the uploaded certificates',
    'Each upload encrypts them with a new key, so only the key of the latest upload works.',
  ],
  malformed: [
    'the certificate key is malformed',
    'It must be the 64 hexadecimal digits that the upload printed.',
  ],
} as const;

const failureOf = ({ event }: Stalled) =>
  (['gone', 'wrong'] as const).find((name) => event.values?.[name]) ?? 'malformed';

function describe(joins: Group<Stalled>): Words {
  const [why, effect] = FAILURES[failureOf(joins[0])];
  return {
    title: `${who(joins, 'host')} cannot join as a master: ${why}`,
    effect: `${effect} Workers can still join.`,
    fix: {
      steps: [
        {
          text: 'On a working master, upload the certificates again, and print a join command with the new key. Add your --config to the upload if the cluster was made with one.',
          command: chain(
            'KEY=$(sudo kubeadm init phase upload-certs --upload-certs | tail -n 1 | grep -xE "[0-9a-f]{64}")',
            'sudo kubeadm token create --print-join-command --certificate-key "$KEY"',
          ),
        },
        { text: 'Run that command with sudo, within two hours.', on: joins[0].name },
      ],
      warning: "The key opens the cluster's CA keys: keep it secret. Every earlier key stops working.",
      confirm: HOST_IS_LISTED,
    },
  };
}

export const certificateKeyInvalid = machineCheck({
  id: 'certificate-key-invalid',
  family: 'joining',
  title: 'Certificate key expired or wrong',
  explanation:
    "A joining master fetches the cluster's CA keys from the Secret kubeadm-certs, and decrypts them with --certificate-key. The Secret lasts two hours, and each upload has a key of its own.",
  proof: "kubeadm's download-certs phase cannot find or decrypt the Secret.",
  quietOn: ['No such Secret while no join runs', 'A later try that got further'],
  remedy: 'Upload the certificates again, and join with the new key.',
  breaks: ['join-settings'],
  look(machine) {
    const join = stalledOn(machine, 'join-certs-unavailable');
    return join && { ...join, kind: failureOf(join) };
  },
  couldShow: sawJoin,
  needs: null,
  describe,
});
