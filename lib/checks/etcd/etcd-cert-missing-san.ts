import type { Check, Problem } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { answers, isAdvertised, type Endpoint } from '@/lib/topology/etcd-endpoints';
import { storageUrls } from '@/lib/topology/etcd-roster';
import { isRancher } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { confirmHealth, listMembers } from './etcdctl';
import { conclude, ENDPOINT_STATUS } from './members';
import { serviceStep } from './service';

function reissue({ install, etcd }: Topology, machine: string, host: string): FixStep {
  if (install.installer === 'kubespray') {
    return { text: `Add ${host} to etcd_cert_alt_ips or etcd_cert_alt_names, and run cluster.yml.` };
  }
  if (isRancher(install)) {
    return {
      text: `Set node-ip to ${host} in its config.yaml; the certificate is issued for that.`,
      on: machine,
    };
  }
  if (install.installer !== 'kubeadm' || etcd.layout !== 'stacked') {
    return {
      text: `Issue its certificate again from etcd's CA, with ${host} among the subject alternative names.`,
    };
  }
  // "kubeadm certs renew" copies the old names, and a phase skips a certificate that exists.
  return {
    text: `Save the ClusterConfiguration of the kubeadm-config ConfigMap as kubeadm.yaml, add ${host} to etcd.local.serverCertSANs, and issue the certificate anew.`,
    on: machine,
    command: sh`sudo mv /etc/kubernetes/pki/etcd/server.crt /etc/kubernetes/pki/etcd/server.key /root/ && sudo kubeadm init phase certs etcd-server --config kubeadm.yaml`,
  };
}

function problemsOf(topology: Topology, dialled: Endpoint): Problem[] {
  const { endpoint, failure, origin } = dialled;
  if (failure?.code !== 'name-not-in-certificate') return [];
  const { members } = topology.etcd;
  const host = hostOf(endpoint) ?? endpoint;
  const member = members.find((each) => each.endpoint === endpoint);
  const inUse = [
    ...members.flatMap(({ clientUrls }) => clientUrls),
    ...storageUrls(topology.facts).map(({ url }) => url),
  ];
  const certain = isAdvertised(dialled, inUse);
  // A name that only Plumbline uses is a mistake in its settings, which the source reports.
  if (!certain && (inUse.length > 0 || isLoopbackHost(host))) return [];

  const machine = member?.machine ?? topology.machines.find(host)?.name;
  const name = machine ?? host;
  return [
    {
      subject: name,
      severity: 'error',
      nodes: machine ? [{ name }] : [],
      title: `The certificate of etcd on ${name} does not cover ${machine && machine !== host ? host : 'that address'}`,
      effect: `Every client that calls it at ${endpoint} rejects it, an API server included.`,
      settle: certain ? undefined : listMembers(topology, `See whether it advertises ${host}.`),
      compared: [
        {
          label: 'The certificate covers',
          value: list(failure.certificateNames ?? [], 8) || 'no name',
          wrong: true,
        },
        { label: 'It is called at', value: host },
      ],
      evidence: [{ origin, subject: `etcd endpoint ${endpoint}`, text: failure.message, mark: host }],
      fix: {
        steps: [reissue(topology, name, host), serviceStep(topology, name, 'restart', 'Restart it.')],
        warning: 'Restart one member at a time, and only while the others are healthy.',
        confirm: confirmHealth(topology),
      },
    },
  ];
}

export const etcdCertMissingSan: Check = {
  id: 'etcd-cert-missing-san',
  family: 'etcd',
  title: "An etcd member's certificate lacks its address",
  explanation:
    'Clients check that the certificate names the address that they called. One that was issued before the address changed, or copied from another member, fails that check.',
  proof:
    'The certificate at a URL that the member advertises, or that an API server uses, does not cover that host.',
  quietOn: [
    'A tunnel or alias that only Plumbline uses',
    '"rejected connection" with EOF, from a port probe',
  ],
  remedy: 'Issue the certificate again with that address.',
  run(topology) {
    const endpoints = topology.facts.all('etcdEndpoint');
    const problems = endpoints.flatMap((endpoint) => problemsOf(topology, endpoint));
    return conclude(topology, problems, endpoints.some(answers), ENDPOINT_STATUS);
  },
};
