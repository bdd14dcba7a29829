import { expect } from '@playwright/test';
import { passesAxe } from '@/tests/browser/axe';
import { machine, panel } from '@/tests/browser/pages';
import { test } from './fixtures';
import { addHost, nodeField, tokenIn, tokenSecret } from './hosts';
import { witness } from './witness';

/** As on a Vagrant box, it has the default route, and so the address that a kubelet would pick. It leads nowhere. */
const SECOND_NIC = `ip link add eth1 up type veth peer name veth-nat; ip link set veth-nat up
  ip addr add 10.0.2.15/24 dev eth1; ip route replace default via 10.0.2.2`;

test('a worker joins with a token that Plumbline makes and deletes', async ({ page, lab, wizard }) => {
  const host = await addHost(lab, 'w2');
  await wizard.begin(host);
  await wizard.passChecks(host);
  await expect(page.locator('[data-join-before]')).toHaveCount(0);

  const expectPromptStages = await witness(page, lab, host);
  const command = await wizard.showCommand();
  const token = tokenIn(command);
  expect(command).toMatch(/--discovery-token-ca-cert-hash sha256:[\da-f]{64}/);
  expect(await tokenSecret(lab, token.id)).not.toBe('');
  await wizard.join(host, command);
  await expectPromptStages(token.id);

  await expect(page.locator('[data-token=gone]')).toBeVisible();
  expect(await tokenSecret(lab, token.id)).toBe('');

  await wizard.seeResult(host);
  await expect(wizard.step('result')).toContainText('No finding blames w2.');
  await passesAxe(page, 'the result');
  await page.getByRole('link', { name: 'Show on the map' }).click();
  await expect(machine(page, 'w2')).toBeVisible();
  await expect(panel(page)).toContainText(await nodeField(lab, 'w2', '.spec.podCIDR'));
  await wizard.picture('map');
});

test.describe('without --allow-join-tokens', () => {
  test.use({ serveFlags: [] });

  test('a worker with two NICs joins, with a token that the operator makes and deletes', async ({
    page,
    lab,
    wizard,
  }) => {
    const host = await addHost(lab, 'w3');
    await lab.on('w3', 'sh', '-ec', SECOND_NIC);
    await wizard.begin(host);
    await wizard.passChecks(host);

    const expectPromptStages = await witness(page, lab, host);
    const command = await wizard.showCommand();
    const token = tokenIn(command);
    expect(await tokenSecret(lab, token.id)).toBe('');
    await expect(wizard.stage('token-signed')).toHaveAttribute('data-state', 'waiting');
    await wizard.follow(page.locator('[data-join-before]'));
    await wizard.join(host, command);
    await expectPromptStages(token.id);
    expect(command).toContain('JoinConfiguration');
    expect(await nodeField(lab, 'w3', '.status.addresses[?(@.type=="InternalIP")].address')).toBe(
      host.address,
    );

    await wizard.seeResult(host);
    expect(await tokenSecret(lab, token.id)).not.toBe('');
    await wizard.follow(page.locator('[data-clean-up]'));
    expect(await tokenSecret(lab, token.id)).toBe('');
    await expect(page.locator('[data-token=gone]')).toBeVisible();
    await expect(page.locator('[data-clean-up]')).toHaveCount(0);
  });
});
