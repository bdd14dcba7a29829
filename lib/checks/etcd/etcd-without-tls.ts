import type { Quote } from '@/lib/topology/quote';
import { answers } from '@/lib/topology/etcd/endpoints';
import { etcdSetting, showsAllSettings, isRemote } from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty, isPresent } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { endpointOf, updatePeerUrls } from '@/lib/fixes/etcd/etcdctl';
import { machineOf, quoteMember } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { MEMBER_LIST } from '@/lib/fixes/etcd/commands';
import { serviceOn } from '@/lib/fixes/etcd/installation';

interface Exposure {
  member: EtcdMemberView;
  how: string;
  quote: Quote;
}

const isPlain = (url: string) => url.startsWith('http://') && isRemote(url);

function exposureOf(topology: Topology, member: EtcdMemberView): Exposure[] {
  const { facts } = topology;
  const { machine } = member;
  const setting = (name: string) => etcdSetting(facts, machine, name);
  const clients = setting('listen-client-urls');
  const listeners = [clients, setting('listen-peer-urls')].filter(isPresent);

  // What it advertises is not open while it listens on loopback alone.
  const isSealed = clients && !listeners.some(({ urls }) => urls.some(isRemote));
  const advertised = [...member.clientUrls, ...member.peerUrls].find(isPlain);
  if (advertised && !isSealed)
    return [{ member, how: advertised, quote: quoteMember(topology, member, advertised) }];
  for (const { urls, quote } of listeners) {
    const how = urls.find(isPlain);
    if (how) return [{ member, how, quote }];
  }

  const how = 'no client certificate needed';
  const demanded = setting('client-cert-auth')?.value ?? (showsAllSettings(facts, machine) && 'false');
  // A trusted CA alone also makes etcd demand a certificate.
  const asksNone = demanded === 'false' && !setting('trusted-ca-file');
  if (asksNone && clients?.urls.some(isRemote)) return [{ member, how, quote: clients.quote }];
  const dialled = facts.all('etcdEndpoint').find(({ endpoint }) => endpoint === member.endpoint);
  if (!dialled?.anonymous || !answers(dialled) || !isRemote(dialled.endpoint)) return [];
  const text = `${dialled.endpoint} answered without a client certificate.`;
  return [{ member, how, quote: { origin: dialled.origin, subject: `etcd on ${machine}`, text } }];
}

function problemOf(topology: Topology, exposures: NonEmpty<Exposure>): EtcdProblem {
  const nodes = exposures.map(({ member }) => machineOf(member));
  const [{ member: first }] = exposures;
  const { settings } = serviceOn(topology, first.machine);
  const plainPeer = exposures.find(({ member }) => member.peerUrls.some(isPlain))?.member;
  const secured = (urls: string[]) => urls.map((url) => url.replace(/^http:/, 'https:'));
  const peers = `Give every member peer-cert-file, peer-key-file, peer-trusted-ca-file and peer-client-cert-auth. Then, one member at a time, update its peer URL as here for ${plainPeer?.machine}, and restart it listening on https.`;
  return {
    subject: 'cluster',
    severity: 'warning',
    nodes,
    title: `etcd on ${who(nodes, 'member')} is open to the network without mutual TLS`,
    effect: `Unless a firewall or etcd's own passwords stop them, anyone who can reach ${agree(nodes, 'it', 'them')} can read every Secret and change any object.`,
    compared: [
      ...exposures.map(({ member, how }) => ({ label: member.machine, value: how, wrong: true })),
      { label: 'Expected', value: 'https, with client certificates' },
    ],
    evidence: exposures.map(({ quote }) => quote),
    fix: {
      steps: [
        { text: 'Until it is done, let only the masters and other clients of etcd reach its ports.' },
        {
          text: `Issue certificates from a CA of etcd's own. In ${settings}, set cert-file, key-file, trusted-ca-file and client-cert-auth, and change the client URLs to https.`,
        },
        {
          text: 'Give each API server, and flanneld if it uses etcd, --etcd-cafile, --etcd-certfile and --etcd-keyfile.',
        },
        ...(plainPeer ? [updatePeerUrls(topology, peers, plainPeer, secured(plainPeer.peerUrls))] : []),
      ],
      warning: 'A client without a certificate is cut off as soon as the member restarts.',
      confirm: {
        text: 'Without a certificate, this should now end in a TLS alert.',
        command: sh`curl -k ${`${endpointOf(topology, first)?.replace('http:', 'https:') ?? `https://${first.machine}:2379`}/version`}`,
      },
    },
  };
}

export const etcdWithoutTls = etcdCheck({
  id: 'etcd-without-tls',
  title: 'etcd is open without mutual TLS',
  explanation:
    "etcd holds every Secret, and Kubernetes' own access rules do not apply to it. Client certificates are usually all that guards it.",
  proof:
    'A client or peer URL off loopback is plain http, or the member asks for no client certificate there.',
  quietOn: ['Plain http on loopback', 'The metrics port'],
  remedy: 'Turn on mutual TLS for clients and peers.',
  explainedBy: ['etcd-peer-scheme-mismatch'],
  find(topology) {
    const exposures = topology.etcd.members.flatMap((member) => exposureOf(topology, member));
    return isNonEmpty(exposures) ? [problemOf(topology, exposures)] : [];
  },
  couldShow: ({ etcd }) => etcd.members.some(({ clientUrls }) => clientUrls.length > 0),
  needs: MEMBER_LIST,
});
