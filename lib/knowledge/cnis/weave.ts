import { sh } from '@/lib/util/shell';
import type { CniProfile } from './profile';

export const weave: CniProfile = {
  id: 'weave',
  title: 'Weave Net',
  agents: /weave-net/,
  variables: ['IPALLOC_RANGE'],
  settings: (_, { IPALLOC_RANGE = '10.32.0.0/12' }) => ({
    podRange: { cidr: IPALLOC_RANGE, definedBy: 'weave-net IPALLOC_RANGE' },
  }),
  conditionReasons: ['WeaveIsUp'],
  named: /weave/,
  plugin: 'weave-net',
  devices: ['weave*', 'datapath'],
  marks: /^(weave|vethwe-bridge|vxlan-6784)$/,
  bridge: 'weave',
  backends: [
    {
      name: 'vxlan',
      udpPort: 6784,
      fallbackPort: 6783,
      overhead: 50,
      device: 'weave',
      ovsPort: 'vxlan-6784',
    },
  ],
  usualBackend: 'vxlan',
  ports: [{ port: 'TCP 6783', purpose: "Weave Net's control traffic" }],
  fixes: {
    setMtu: (_, room) => ({
      text: "Set Weave's MTU. Each host takes it at its next boot.",
      command: sh`kubectl -n kube-system set env daemonset/weave-net -c weave WEAVE_MTU=${room}`,
    }),
  },
};
