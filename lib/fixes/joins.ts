import type { Fix, FixStep } from '@/lib/knowledge/fix';
import { PRINT_JOIN_COMMAND } from '@/lib/knowledge/installers/kubeadm';
import { chain } from './commands';

export const HOST_IS_LISTED: FixStep = { text: 'The host is listed.', command: 'kubectl get nodes' };

export const READ_CONTROLLERS_LOG =
  'kubectl -n kube-system logs -l component=kube-controller-manager --tail=30';

/** For a join that failed in discovery, before it wrote anything. */
export const joinWithNewCommand = (on: string): Fix => ({
  steps: [
    PRINT_JOIN_COMMAND,
    { text: 'Run that command with sudo. The failed try changed nothing, so no reset is needed.', on },
  ],
  confirm: HOST_IS_LISTED,
});

export const SET_ENDPOINT: Fix = {
  steps: [
    {
      text: 'Choose a DNS name or a virtual address that will lead to every master. For now, point it at the first.',
    },
    {
      text: 'Add "controlPlaneEndpoint: NAME:6443" to the ClusterConfiguration.',
      command: 'kubectl -n kube-system edit configmap kubeadm-config',
    },
    {
      text: "On the first master, save that config, and set the API server's certificate aside.",
      command: chain(
        "kubectl -n kube-system get configmap kubeadm-config -o jsonpath='{.data.ClusterConfiguration}' >cluster.yaml",
        'sudo mv --backup=numbered /etc/kubernetes/pki/apiserver.crt /etc/kubernetes/pki/apiserver.key /root/',
      ),
      backup: true,
    },
    {
      text: 'Issue the certificate again, so that it has that name, and restart the API server.',
      command: chain(
        'sudo kubeadm init phase certs apiserver --config cluster.yaml',
        'sudo crictl stop $(sudo crictl ps -q --name kube-apiserver)',
      ),
      harm: 'outage',
    },
    {
      text: "Put the endpoint in the server: line of these two, and of each node's /etc/kubernetes/kubelet.conf.",
      command: chain(
        'kubectl -n kube-public edit configmap cluster-info',
        'kubectl -n kube-system edit configmap kube-proxy',
      ),
    },
    { text: 'Join the new master again, through the endpoint.' },
  ],
  warning:
    'The API is away while it restarts. If the first master advertises another address than that of its default route, add an InitConfiguration with it to cluster.yaml.',
  confirm: HOST_IS_LISTED,
};
