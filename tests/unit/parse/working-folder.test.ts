import { expect, it } from 'vitest';
import { factsIn } from '@/tests/support/paste';

const filesIn = (text: string) => factsIn(text, 'file').map(({ path }) => path);

it.each([
  'root@oak:/etc/cni/net.d# ls',
  '[root@oak net.d]# ls -a',
  'root@oak:/etc/cni# ls ./net.d/',
  'root@oak:~# cd /etc/cni/net.d && ls',
  '$ cd /etc/cni\n$ cd net.d\n$ ls',
])('a listing is of the folder where it was typed: %s', (typed) => {
  expect(filesIn(`${typed}\n10-flannel.conflist\n`)).toContain('/etc/cni/net.d/10-flannel.conflist');
});

it.each([
  'root@oak:~# ls',
  '$ cd /etc/cni/net.d\n$ cd\n$ ls',
  '$ cd /etc/cni/net.d\n$ cd ..\n$ ls',
  'root@oak:/etc/cni/net.d# ssh elm ls',
])('and of no known folder here: %s', (typed) =>
  expect(filesIn(`${typed}\n10-flannel.conflist\n`)).toEqual([]),
);
