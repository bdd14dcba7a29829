import type { Check } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { onEach, restartKubelet } from '@/lib/checks/fixes/services';
import { quoteEvent, quoteHost } from '@/lib/checks/quote';
import { eventsOn, exists } from '@/lib/topology/host';
import { isRancher } from '@/lib/topology/install';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { clockOf } from './clocks';
import { findFaults, type Fault } from './faults';
import { startFailure } from './kubelet-state';
import { isNewerThanLog, isReadySince, newestEvent } from './lasting';

const CURRENT = '/var/lib/kubelet/pki/kubelet-client-current.pem';
const KUBECONFIG = '/etc/kubernetes/kubelet.conf';
/** Not the API server's certificate for calling kubelets, nor the dated files of earlier rotations. */
const OWN_CERTIFICATE =
  /kubelet-client-current\.pem$|(?:^|\/)(?:kubelet-client\.crt|client-kubelet\.crt|kubelet\.conf)$|^system:node:/;

const certificatesOn = ({ facts }: Topology, host: string) =>
  facts.on(host, 'certificate').filter(({ name, notAfter }) => notAfter && OWN_CERTIFICATE.test(name));

function expiredOn(machine: Machine, topology: Topology): Fault | undefined {
  const { facts } = topology;
  const { name } = machine;
  const certificates = certificatesOn(topology, name);
  const now = clockOf(facts, name);
  const dated = certificates.map(({ origin, name: file, notAfter = '' }) => ({
    origin,
    hasExpired: now && Date.parse(notAfter) < now.time,
    quote: quoteHost(origin, `${file}: valid until ${notAfter}`, notAfter),
  }));
  const expired = dated
    .filter(({ hasExpired, origin }) => hasExpired && !isReadySince(machine, origin))
    .map(({ quote }) => quote);
  const said = newestEvent(facts, name, ['kubelet-cert-expired'], ['node-registered', 'join-completed']);
  const fallback = startFailure(topology, machine, 'kubelet-bootstrap-missing');
  // A kubelet that exits on its certificate may have said so at an earlier try only.
  const lasts =
    said &&
    !isReadySince(machine, said.origin) &&
    (fallback ?? !eventsOn(facts, name, 'kubelet-bootstrap-missing')[0]);
  const renewed = dated.some(
    ({ hasExpired, origin }) =>
      hasExpired === false && said && !fallback && isNewerThanLog(origin, said.origin),
  );
  if (lasts && !renewed)
    return { quotes: [quoteEvent(said), ...expired, ...(fallback ? [quoteEvent(fallback)] : [])] };
  if (expired.length > 0) return { quotes: expired };
  if (dated.some(({ hasExpired }) => hasExpired === false)) return undefined;
  // The bootstrap file is sought only when the kubelet's own credential is of no use.
  const refused = newestEvent(facts, name, ['kubelet-unauthorized'], ['node-registered']);
  const sign = dated.length > 0 ? (fallback ?? refused) : exists(facts, name, KUBECONFIG)?.is && fallback;
  return sign && !isReadySince(machine, sign.origin)
    ? { quotes: [quoteEvent(sign), ...dated.map(({ quote }) => quote)], likely: true }
    : undefined;
}

function renew(machine: Machine, { install, machines }: Topology): FixStep[] {
  if (isRancher(install))
    return [
      restartKubelet(
        machine,
        install,
        `Restart ${install.installer}, which renews its certificates as it starts.`,
      ),
    ];
  const { name: on } = machine;
  const master = isMaster(machine) ? machine : machines.all.find(isMaster);
  return [
    {
      text: `On a master, make a new kubeconfig for ${on}. Check that its server: line is the cluster's endpoint. Before 1.20 the command is kubeadm alpha kubeconfig user.`,
      on: master?.name,
      command: sh`(umask 077; sudo kubeadm kubeconfig user --org system:nodes --client-name ${`system:node:${on}`} >kubelet.conf)`,
    },
    {
      text: 'Bring that file here, put it in place, and set the expired certificate aside.',
      on,
      command: sh`sudo install -b -m 600 kubelet.conf ${KUBECONFIG} && rm kubelet.conf; sudo mv /var/lib/kubelet/pki /var/lib/kubelet/pki.expired`,
    },
    restartKubelet(machine, install, 'Restart the kubelet.'),
    {
      text: `Once ${CURRENT} exists, point kubelet.conf at it and restart the kubelet again, so that it renews itself from now on.`,
      on,
      command: sh`sudo sed -i -E ${`s#(client-(certificate|key))-data:.*#\\1: ${CURRENT}#`} ${KUBECONFIG}`,
    },
  ];
}

export const kubeletClientCertExpired: Check = {
  id: 'kubelet-client-cert-expired',
  family: 'nodes',
  title: "Kubelet's certificate expired",
  explanation:
    'A kubelet renews its own client certificate, but only while it runs and the old one is still valid. kubeadm certs renew does not cover it. Once it has expired, the kubelet looks for bootstrap-kubelet.conf, which was deleted after the join, and exits complaining of that file.',
  proof:
    "The kubelet says that its client certificate has expired, or the certificate's end is before the host's time.",
  quietOn: [
    'No bootstrap file on a working node',
    "The kubelet's serving certificate",
    'Files left by earlier rotations',
  ],
  remedy: 'Regenerate kubelet.conf.',
  explainedBy: ['clock-skew', 'control-plane-certs-expired'],
  run: (topology) =>
    findFaults(
      topology,
      expiredOn,
      (group) => ({
        severity: 'error',
        title: `The kubelet's client certificate has expired on ${who(group)}`,
        effect:
          'The API server no longer accepts that kubelet, and it exits at its next start. The missing bootstrap-kubelet.conf is only its fallback, and kubeadm certs renew does not renew this one.',
        settle: {
          text: "Compare the certificate's end with the date.",
          on: group[0].name,
          command: sh`sudo openssl x509 -noout -enddate -in ${CURRENT}; date -u`,
        },
        fix: {
          steps: onEach(group, ({ machine }) => renew(machine, topology)),
          confirm: { text: 'The node is Ready.', command: sh`kubectl get node ${group[0].name}` },
        },
      }),
      ({ name }) => certificatesOn(topology, name).length > 0,
    ),
};
