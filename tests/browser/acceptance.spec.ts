import { expect, test, type Page } from '@playwright/test';
import { boxOf, machine, panel, verdict } from './pages';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { plumbline } from '@/tests/lab/cli';
import { seed } from '@/tests/lab/seed';
import { startServer } from '@/tests/lab/server';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { vtepMac } from '@/tests/support/cnis';
import { advertise, duplicatePodCidr, duplicateVtepMac } from '@/tests/support/faults';
import { addressOf } from '@/tests/support/objects';
import { ATOMIC } from '@/tests/support/variants';

/** The masters take the names of the lab's etcd members, which makes that etcd a stacked one. */
const STACKED: ClusterShape = { nameOf: (index) => (index < 3 ? `etcd${index + 1}` : `worker-${index - 2}`) };

let lab: ApiLab;
let cleanUps: (() => Promise<unknown>)[] = [];

test.beforeAll(async () => {
  lab = await startApiLab({ members: 3 });
});
test.afterAll(() => lab?.down());
test.afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  cleanUps = [];
});

async function plant(shape: ClusterShape, change?: (cluster: TestCluster) => unknown) {
  const cluster = buildCluster({ ...STACKED, ...shape });
  change?.(cluster);
  cleanUps.push(await seed(lab, cluster.objects));
}

/** Reads the lab with the CLI and opens it in the browser. */
async function look(page: Page) {
  const { code, stdout } = await plumbline(['diagnose', '--format', 'json'], {
    env: lab.env,
    cwd: lab.file('.'),
  });
  const server = await startServer({ env: lab.env });
  cleanUps.push(() => server.stop());
  await page.goto(server.loginUrl);
  await expect(page.locator('[data-machine]').first()).toBeVisible();
  const report = JSON.parse(stdout);
  const badged = page.locator('[data-machine]:not([data-badge="none"])');
  return {
    code,
    report,
    badgedInCli: report.nodes.filter(({ badge }) => badge).map(({ name }) => name),
    badgedInBrowser: (
      await badged.evaluateAll((cards) => cards.map((card) => card.getAttribute('data-machine')))
    ).sort(),
  };
}

for (const cni of ['flannel', 'calico', 'cilium'] as const) {
  test(`a healthy ${cni} cluster of 3 masters and 5 workers raises nothing`, async ({ page }) => {
    await plant({ cni });
    const { code, report, badgedInBrowser } = await look(page);
    expect({ code, findings: report.findings, badgedInBrowser }).toEqual({
      code: 0,
      findings: [],
      badgedInBrowser: [],
    });
    expect(report.sources.map(({ id, state }) => `${id} ${state}`)).toEqual(['kubernetes ok', 'etcd ok']);
    expect(report.network.cni).toBe(cni);
    expect(report.nodes.map(({ roles }) => roles.join())).toEqual([
      ...Array(3).fill('control-plane,etcd'),
      ...Array(5).fill('worker'),
    ]);
    await expect(verdict(page)).toContainText('No fault found on 8 nodes');
    const block = { flannel: '10.244.3.0/24', calico: '172.20.55.0/26', cilium: '10.32.3.0/24' }[cni];
    await expect(machine(page, 'worker-1')).toContainText(block);
  });
}

const FAULTS = [
  {
    check: 'duplicate-node-pod-cidr',
    blamed: ['worker-2', 'worker-4'],
    proof: '10.244.4.0/24',
    fix: 'kubectl delete node worker-',
    change: (cluster) => duplicatePodCidr(cluster, 'worker-2', 'worker-4'),
  },
  {
    check: 'vtep-mac-duplicate',
    blamed: ['worker-1', 'worker-5'],
    proof: vtepMac(3),
    fix: 'ip link delete flannel.1',
    change: (cluster) => duplicateVtepMac(cluster, 'worker-1', 'worker-5'),
  },
  {
    check: 'flannel-wrong-interface',
    blamed: ['worker-3'],
    proof: 'public-ip: 10.0.2.15',
    fix: 'node-public-ip=192.168.56.23',
    change: (cluster) => advertise(cluster, '10.0.2.15', 'worker-3'),
  },
];

for (const { check, blamed, proof, fix, change } of FAULTS) {
  test(`${check} badges exactly ${blamed.join(' and ')}, and a badge opens the cause`, async ({ page }) => {
    await plant({}, change);
    const { code, report, badgedInCli, badgedInBrowser } = await look(page);
    expect({ code, badgedInCli, badgedInBrowser }).toEqual({
      code: 1,
      badgedInCli: blamed,
      badgedInBrowser: blamed,
    });
    expect(report.findings.filter(({ causedBy }) => !causedBy)).toMatchObject([{ check, nodes: blamed }]);

    const { x, y, width } = await boxOf(machine(page, blamed[0]));
    await page.mouse.click(x + width - 12, y + 4);
    await expect(panel(page).getByRole('heading', { name: blamed[0], exact: true })).toBeVisible();
    for (const text of [report.findings[0].title, proof, fix]) await expect(panel(page)).toContainText(text);
  });
}

test('a stopped etcd member badges exactly its master', async ({ page }) => {
  await plant({});
  await lab.stop('etcd2');
  cleanUps.push(() => lab.start('etcd2'));
  const { code, report, badgedInCli, badgedInBrowser } = await look(page);
  expect({ code, badgedInCli, badgedInBrowser }).toEqual({
    code: 1,
    badgedInCli: ['etcd2'],
    badgedInBrowser: ['etcd2'],
  });
  expect(report.findings).toMatchObject([{ check: 'etcd-member-unreachable', nodes: ['etcd2'] }]);
});

test("a cluster built by hand is drawn with each worker's lease from etcd's v2 store", async ({ page }) => {
  const { nodes } = buildCluster({ cni: 'none', masters: 0, workers: 3 });
  cleanUps.push(await seed(lab, nodes), () => lab.etcdctlV2('rm', '--recursive', ATOMIC));
  const subnets = ['31.7.58.0', '31.7.3.0', '31.7.91.0'];
  await lab.etcdctlV2(
    'set',
    `${ATOMIC}/config`,
    '{"Network": "31.7.0.0/16", "SubnetLen": 24, "Backend": {"Type": "vxlan"}}',
  );
  for (const [index, node] of nodes.entries()) {
    const lease = {
      PublicIP: addressOf(node),
      BackendType: 'vxlan',
      BackendData: { VtepMAC: vtepMac(index) },
    };
    await lab.etcdctlV2(
      'set',
      '--ttl',
      '86400',
      `${ATOMIC}/subnets/${subnets[index]}-24`,
      JSON.stringify(lease),
    );
  }

  const { code, report, badgedInBrowser } = await look(page);
  expect({ code, badgedInBrowser }).toEqual({ code: 0, badgedInBrowser: [] });
  expect(report.findings).toMatchObject([{ check: 'pod-cidr-public-range', severity: 'warning' }]);
  expect(report.network).toMatchObject({ cni: 'flannel', podRanges: ['31.7.0.0/16'] });
  expect(report.nodes.map(({ name, registered, podCidrs }) => [name, registered, ...podCidrs])).toEqual([
    ...['etcd1', 'etcd2', 'etcd3'].map((name) => [name, false]),
    ...subnets.map((subnet, index) => [`worker-${index + 1}`, true, `${subnet}/24`]),
  ]);
  for (const [index, subnet] of subnets.entries())
    await expect(machine(page, `worker-${index + 1}`)).toContainText(`${subnet}/24`);
});
