import { expect, it } from 'vitest';
import { neededPorts } from '@/lib/join/ports';
import { MASTER, sceneOf, type Scene } from './scene';

it.each<[string, Scene, string[]]>([
  ['flannel', {}, ['TCP 10250', 'UDP 8472']],
  ['Calico', { shape: { cni: 'calico' } }, ['TCP 10250', 'IP protocol 4', 'TCP 179']],
  ['Cilium', { shape: { cni: 'cilium' } }, ['TCP 10250', 'UDP 8472', 'TCP 4240']],
  ['RKE2', { newcomer: { method: 'rke2' } }, ['TCP 9345', 'TCP 10250', 'UDP 8472']],
  ['a master', { newcomer: MASTER }, ['TCP 10250', 'TCP 6443', 'TCP 2379-2380', 'UDP 8472']],
  [
    'external etcd',
    { newcomer: MASTER, shape: { stackedEtcd: false } },
    ['TCP 10250', 'TCP 6443', 'TCP 2379', 'UDP 8472'],
  ],
])('names the ports for %s', (_, scene, ports) => {
  const { newcomer, topology } = sceneOf(scene);
  expect(neededPorts(newcomer, topology).map(({ port }) => port)).toEqual([
    'TCP 6443',
    ...ports,
    'TCP and UDP 30000-32767',
  ]);
});
