import { knownCause } from './known-cause';
import { NAME, pattern, QUOTE } from './patterns';
import { program } from './program';

const OPTION_REFUSED =
  /\b(?<option>[a-z][a-z\d-]{2,60}) (?:requires the agent to run|cannot be used with tunn)/;

export const cilium = program({
  name: 'cilium',
  repository: 'cilium/cilium',
  pods: ['cilium-'],
  wordings: [
    {
      type: 'cilium-logged',
      sense: 'notice',
      clues: ['subsys=daemon', 'subsys=cilium-', 'subsys=datapath-loader', 'subsys=endpoint'],
      sample: 'level=warning msg="+ ip link set cilium_vxlan up" subsys=daemon',
    },
    {
      type: 'cilium-lacks-ipv4-range',
      sense: 'failure',
      clues: ['required IPv4 PodCIDR not', 'required IPv4 pod CIDR not'],
      sample:
        'level=warning msg="Waiting for k8s node information" error="required IPv4 PodCIDR not available" subsys=k8s',
    },
    {
      type: 'cilium-pool-full',
      sense: 'failure',
      clues: ['allocator full'],
      pattern: pattern`allocator full(?:.{0,200}\b(?:node-?[nN]ame|node)=${QUOTE}(?<node>${NAME}))?`,
    },
    {
      type: 'vxlan-port-taken',
      sense: 'failure',
      clues: ['RTNETLINK answers: Address already in use'],
      pattern: /subsys=(?:daemon|datapath-loader)/,
      sample: 'level=warning msg="RTNETLINK answers: Address already in use" subsys=daemon',
    },
    {
      type: 'next-hop-off-link',
      sense: 'failure',
      clues: ['must be directly reachable'],
      pattern: /route to destination (?<peer>[\da-f.:]{3,45}) contains gateway (?<gateway>[\da-f.:]{3,45})/,
      sample:
        'level=warning error="route to destination 10.0.2.5 contains gateway 10.0.1.1, must be directly reachable"',
    },
    {
      type: 'plugin-of-cilium-failed',
      sense: 'failure',
      clues: ['cilium-cni', 'nable to connect to Cilium'],
      pattern: pattern`plugin (?:type=)?${QUOTE}cilium-cni${QUOTE} (?:failed|name=|in path)|connect to Cilium`,
      byPlugin: true,
    },
    {
      type: 'cilium-started',
      sense: 'recovery',
      clues: ['Daemon initialization completed'],
      sample: 'level=info msg="Daemon initialization completed" bootstrapTime=4.1s subsys=daemon',
    },
    knownCause({
      id: 'cilium-option-needs-native-routing',
      family: 'cni',
      clue: 'requires the agent to run in direct routing mode',
      pattern: OPTION_REFUSED,
      until: ['cilium-started'],
      breaks: ['cni-agent-start', 'cni-agent-ready'],
      title: 'Cilium has an option that its tunnel rules out',
      says: ({ nodes, option }) =>
        `Cilium exits on ${nodes}: ${option} needs native routing, and it runs a tunnel`,
      explanation:
        "Some of Cilium's options work only with native routing, which its messages call direct routing. With one of them on beside a tunnel, the agent exits as it starts.",
      effect: 'New pods there get no network. Every agent that restarts with this configuration exits too.',
      remedy: "Turn the option off in Cilium's configuration, and restart its agents.",
      fix: ({ option, restartCni }) => [
        {
          text: `Set ${option} to "false". If Helm installed Cilium, change its values too, or the next upgrade brings the option back.`,
          command: 'kubectl -n kube-system edit configmap cilium-config',
        },
        restartCni,
      ],
      source: 'daemon/cmd/daemon_main.go',
      sample:
        'level=fatal msg="install-no-conntrack-iptables-rules requires the agent to run in direct routing mode." subsys=daemon',
      gives: { option: 'install-no-conntrack-iptables-rules' },
      nearMiss: `level=info msg="  --install-no-conntrack-iptables-rules='true'" subsys=daemon`,
    }),
    {
      type: 'cilium-option-needs-native-routing',
      sense: 'failure',
      clues: ['cannot be used with tunneling. Packets must'],
      pattern: OPTION_REFUSED,
      sample:
        'level=fatal msg="auto-direct-node-routes cannot be used with tunneling. Packets must be routed through the tunnel device." subsys=daemon',
      source: 'daemon/cmd/daemon_main.go',
    },
  ],
});
