import { expect, it } from 'vitest';
import { INSTALLERS } from '@/lib/knowledge/installers';
import { installedBy } from '@/lib/topology/install';
import { installersIn, wordsOf } from '@/tests/support/installers';

const GIVEN = {
  ...{
    on: 'oak',
    master: 'elm',
    name: 'oak',
    names: ['api.example'],
    side: 'peer',
    program: 'kube-apiserver',
  },
  ...{
    ip: '10.0.0.1',
    old: '10.0.0.1',
    right: '10.0.0.2',
    now: '10.0.0.2',
    cidr: '10.200.0.0/16',
    cni: 'unknown',
  },
  ...{ version: 'v1.33.1', why: 'It is a copy.', backUp: [], renewNodes: [], isAlone: true, isStacked: true },
  restart: (text) => ({ text }),
};

const said = (fixes) =>
  Object.entries(fixes)
    .flatMap(([name, fix]) => {
      if (name === 'cni') return said(fix);
      const given =
        name === 'readCertificateDates' ? GIVEN.version : name === 'setClusterCidr' ? GIVEN.cidr : GIVEN;
      return typeof fix === 'function' ? fix(given, 'value') : fix;
    })
    .map((words) => (typeof words === 'string' ? words : wordsOf([words])))
    .join('\n');

it.each(INSTALLERS)("gives $id no other installer's tools or paths", (installer) => {
  const allowed = [installer.id, ...(installer.traits.runsKubeadm ? ['kubeadm'] : [])];
  expect(installersIn(said(installedBy(installer).fixes)).toSorted()).toEqual(
    [...new Set(allowed)].toSorted(),
  );
});

it("leaves a managed cluster's fixes to its provider", () => {
  const words = said(installedBy(undefined, 'Amazon EKS').fixes);
  expect(words).toContain("Use Amazon EKS's own way to renew the certificates.");
  expect(installersIn(words)).toEqual([]);
});

it('finds out which installer it is before it changes anything', () => {
  const steps = installedBy(undefined).fixes.renewCertificates({ on: 'oak', version: null });
  expect(steps.flatMap(({ command }) => command ?? [])).toEqual([
    'sudo ls /var/lib/kubelet/kubeadm-flags.env',
    expect.stringMatching(/^pgrep -a 'k3s\|rke2\|/),
  ]);
});
