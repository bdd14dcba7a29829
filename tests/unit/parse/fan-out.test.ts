import { expect, it } from 'vitest';
import { factsIn } from '@/tests/support/paste';

const valuesIn = (text: string) => factsIn(text, 'setting').map(({ on, value }) => `${on} ${value}`);
const [ON, OFF] = ['net.ipv4.ip_forward = 1', 'net.ipv4.ip_forward = 0'];
const SYSCTL = 'sysctl net.ipv4.ip_forward';

it.each([
  `ops@desk:~$ for h in oak elm; do echo "== $h =="; ssh $h sudo ${SYSCTL}; done\n== oak ==\n${ON}\n== elm ==\n${OFF}`,
  `$ for n in oak elm; do echo -n "$n: "; ssh root@$n '${SYSCTL}'; done\noak: ${ON}\nelm: ${OFF}`,
  `$ for n in oak elm; do echo $n; ssh $n ${SYSCTL}; done\noak\n${ON}\nelm\n${OFF}`,
  `ops@desk:~$ pdsh -w oak,elm '${SYSCTL}'\noak: ${ON}\nelm: ${OFF}`,
  `$ ansible all -o -a '${SYSCTL}'\noak | CHANGED | rc=0 | (stdout) ${ON}\nelm | CHANGED | rc=0 | (stdout) ${OFF}`,
])('gives each host its own part of: %s', (text) => expect(valuesIn(text)).toEqual(['oak 1', 'elm 0']));

it('gives unlabelled output to no host', () => {
  expect(valuesIn(`ops@desk:~$ for h in oak elm; do ssh $h ${SYSCTL}; done\n${ON}\n${OFF}`)).toEqual([]);
});
