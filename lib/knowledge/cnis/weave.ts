/** From weaveworks/weave: site/kubernetes/kube-addon.md, site/tasks/manage/fastdp.md, prog/weave-kube/launch.sh, net/bridge.go. */
import { sh } from '@/lib/util/shell';
import type { CniProfile, Site } from './profile';

const SLEEVE_PORT = 6783;
/** What it wants left free, encryption included. Its MTU is also a multiple of four. */
const ALLOWANCE = 84;

const setVariable = ({ agent }: Site, setting: string) =>
  sh`kubectl -n ${agent.namespace} set env daemonset/${agent.name} -c weave ${setting}`;

export const weave: CniProfile = {
  id: 'weave',
  title: 'Weave Net',
  agents: /weave-net/,
  daemonSet: 'weave-net',
  variables: ['IPALLOC_RANGE', 'WEAVE_MTU', 'WEAVE_NO_FASTDP'],
  settings: (_, { IPALLOC_RANGE, WEAVE_MTU, WEAVE_NO_FASTDP }) => ({
    backend: WEAVE_NO_FASTDP ? 'sleeve' : 'vxlan',
    mtu: (!WEAVE_NO_FASTDP && Number(WEAVE_MTU)) || undefined,
    podRange: { cidr: IPALLOC_RANGE || '10.32.0.0/12', definedBy: 'weave-net IPALLOC_RANGE' },
  }),
  conditionReasons: ['WeaveIsUp'],
  named: /weave/,
  plugin: 'weave-net',
  devices: ['weave*', 'datapath', 'vethwe*', 'vxlan-6784'],
  marks: /^(weave|vethwe-(bridge|datapath|pcap)|vxlan-6784)$/,
  bridge: 'weave',
  backends: [
    // Its "fast datapath". Each connection that cannot use it falls back to sleeve.
    {
      name: 'vxlan',
      udpPort: 6784,
      fallbackPort: SLEEVE_PORT,
      overhead: 50,
      device: 'weave',
      ovsPort: 'vxlan-6784',
    },
    { name: 'sleeve', udpPort: SLEEVE_PORT, overhead: 0, anySize: true },
  ],
  usualBackend: 'vxlan',
  ports: [{ port: 'TCP 6783', purpose: "Weave Net's control traffic", vital: true }],
  fixes: {
    setMtu: (site, room, overhead) => ({
      text: `Set Weave's MTU, which must be ${ALLOWANCE} bytes or more below the network's. Each host takes it at its next boot.`,
      command: setVariable(site, `WEAVE_MTU=${Math.floor((room + overhead - ALLOWANCE) / 4) * 4}`),
    }),
    movePodRange: (site, to) => [
      {
        text: `Give Weave Net the range ${to}. Each peer forgets its old allocations as it restarts.`,
        command: setVariable(site, `IPALLOC_RANGE=${to}`),
      },
      { text: `If kube-proxy has a clusterCIDR, set it to ${to} too.` },
      { text: 'Reboot each node in turn, so that its bridge and its pods take new addresses.' },
    ],
  },
};
