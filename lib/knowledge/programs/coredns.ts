import { knownCause } from './known-cause';
import { quoted } from './patterns';
import { program } from './program';

export const coredns = program({
  name: 'coredns',
  repository: 'coredns/coredns',
  pods: ['coredns-'],
  wordings: [
    // It says this at every start, before it looks for a loop.
    {
      type: 'coredns-started',
      sense: 'recovery',
      clues: ['CoreDNS-1.'],
      pattern: /^CoreDNS-1\.\d/,
      sample: 'CoreDNS-1.11.3',
      source: 'coremain/run.go',
    },
    knownCause({
      id: 'coredns-loop',
      family: 'nodes',
      clue: 'plugin/loop: Loop',
      pattern: quoted(String.raw`detected for zone "(?<zone>[\w.-]{1,254})"`),
      until: ['coredns-started'],
      title: 'CoreDNS forwards queries to itself',
      says: ({ zone, nodes }) =>
        `CoreDNS on ${nodes} exits: its queries for the zone "${zone}" loop back to it`,
      explanation:
        "CoreDNS forwards other names to the servers in the resolv.conf that the kubelet hands it. A loopback address there, such as systemd-resolved's, is CoreDNS itself inside the pod. It notices at its start, and exits.",
      effect: 'Pods can look up no names, not even those of Services, unless a replica runs on another node.',
      remedy: 'Give the kubelet a resolv.conf that names the real servers.',
      fix: ({ host, resume }) => [
        {
          text: 'See where that zone is forwarded. If it is to a loopback address, or to a server that forwards back to the cluster, correct that line and skip to the last step.',
          command: 'kubectl -n kube-system get configmap coredns -o yaml',
        },
        {
          text: "If it is to /etc/resolv.conf, set the kubelet's resolvConf to a file with no loopback server. With systemd-resolved, that is /run/systemd/resolve/resolv.conf.",
          on: host,
          command: 'grep nameserver /etc/resolv.conf /run/systemd/resolve/resolv.conf',
        },
        ...resume,
        {
          text: 'Replace the pods, which keep the file that they were made with.',
          command: 'kubectl -n kube-system rollout restart deployment coredns',
        },
      ],
      confirm: {
        text: 'The pods stay Running.',
        command: 'kubectl -n kube-system get pods -l k8s-app=kube-dns',
      },
      source: 'plugin/loop/loop.go',
      sample:
        '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :1053) detected for zone ".", see https://coredns.io/plugins/loop#troubleshooting. Query: "HINFO 4547991504243258144.3688648895315093531."',
      gives: { zone: '.' },
      nearMiss: '[ERROR] plugin/errors: 2 4547991504243258144.3688648895315093531. HINFO: no healthy proxies',
    }),
  ],
});
