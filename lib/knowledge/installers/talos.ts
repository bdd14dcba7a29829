import { NOW } from '@/lib/knowledge/saving';
import { sh } from '@/lib/util/shell';
import { PLAIN_UNITS, type Installer } from './installer';

/** By the start of etcdctl's arguments. */
const ETCD_COMMANDS = Object.entries({
  'member list': ['members'],
  'endpoint ': ['status'],
  'alarm list': ['alarm', 'list'],
  'alarm disarm': ['alarm', 'disarm'],
  defrag: ['defrag'],
});

export const talos: Installer<'talos'> = {
  id: 'talos',
  title: 'Talos',
  marks: { os: /^Talos/, text: /\[talos\] |^talosctl /m },
  units: PLAIN_UNITS,
  control(action, unit, host) {
    const words = { restart: ['service', unit, 'restart'], log: ['logs', unit], state: ['service', unit] };
    return { command: sh`talosctl -n ${host} ${words[action]}` };
  },
  paths: {},
  traits: {},
  datastore: {
    operated: {
      settings: "cluster.etcd of Talos's machine config",
      logs: (host) => ({ command: sh`talosctl -n ${host} logs etcd` }),
      etcdctl(args, host) {
        const given = args.filter((word) => !word.startsWith('-')).join(' ');
        const [, own] = ETCD_COMMANDS.find(([start]) => given.startsWith(start)) ?? [];
        const words = given.startsWith('member remove') ? ['remove-member', ...args.slice(-1)] : own;
        return words && { command: sh`talosctl -n ${host} etcd ${words}` };
      },
    },
    backUp: (master = 'MASTER') => ({
      command: `${sh`talosctl -n ${master}`} etcd snapshot etcd-snapshot-${NOW}.db`,
    }),
  },
  fixes: {},
};
