import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { INSTALLERS } from '@/lib/knowledge/installers';

const NAME = `'(?:${INSTALLERS.map(({ id }) => id).join('|')})'`;
const BRANCH = new RegExp(
  String.raw`(?:[=!]==|\bcase)\s+${NAME}|${NAME}\s+[=!]==|${NAME},?\s*\]\.includes\(`,
);

/** A join is made by one installer's commands, which the operator chooses as its `method`. */
const JOINS = /^lib\/(?:join|server\/joins)\/|^lib\/sources\/kubernetes\/join\.ts$/;
const OWN_FILES = [
  /^lib\/knowledge\//,
  /\/(?:k3s|rke2|rancher|kubeadm|kubespray|talos|k0s|microk8s)[\w-]*\.ts$/,
  // k3s's and RKE2's flags, and their embedded etcd.
  /^lib\/parse\/host\/(?:command-line|settings)\.ts$/,
  /^lib\/fixes\/(?:servers|datastore)\.ts$/,
  // The flannel that is built into k3s.
  /^lib\/topology\/cni\/(?:detect|flannel)\.ts$/,
];

it("branches on an installer's name only in its profile and its own files", () => {
  const branches = readdirSync('lib', { recursive: true, encoding: 'utf8' })
    .map((file) => `lib/${file}`)
    .filter((file) => file.endsWith('.ts') && !OWN_FILES.some((own) => own.test(file)))
    .flatMap((file) =>
      readFileSync(file, 'utf8')
        .split('\n')
        .filter((line) => BRANCH.test(line) && !(JOINS.test(file) && !line.includes('installer')))
        .map((line) => `${file}: ${line.trim()}`),
    );
  expect(branches).toEqual([]);
});

it.each(["install.installer === 'k0s'", "case 'talos':", "['k3s', 'rke2'].includes(name)"])(
  'takes %s for a branch',
  (line) => expect(line).toMatch(BRANCH),
);
