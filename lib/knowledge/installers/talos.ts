import { NOW } from '@/lib/knowledge/saving';
import { sh } from '@/lib/util/shell';
import { PLAIN_UNITS, type Installer } from './installer';

export const talos: Installer<'talos'> = {
  id: 'talos',
  title: 'Talos',
  marks: { os: 'Talos' },
  units: PLAIN_UNITS,
  control(action, unit, host) {
    const words = { restart: ['service', unit, 'restart'], log: ['logs', unit], state: ['service', unit] };
    return { command: sh`talosctl -n ${host} ${words[action]}` };
  },
  paths: {},
  traits: {},
  datastore: {
    backUp: (master = 'MASTER') => ({
      command: `${sh`talosctl -n ${master}`} etcd snapshot etcd-snapshot-${NOW}.db`,
    }),
  },
  fixes: {},
};
