import { expect, type Page } from '@playwright/test';
import { passesAxe } from '@/tests/browser/axe';
import { machine, openView, panel } from '@/tests/browser/pages';
import type { HostsLab } from '@/tests/lab/hosts-lab';
import { test } from './fixtures';
import { addHost, etcdMembers, nodeField, PATIENTLY, tokenIn, tokenSecret, type Host } from './hosts';
import { witness } from './witness';
import type { Wizard } from './wizard';

const voting = (...names: string[]) => names.map((name) => ({ name, votes: true }));

/** From the check of the cluster to the result. */
async function joinMaster(page: Page, lab: HostsLab, wizard: Wizard, host: Host) {
  await wizard.passChecks(host);
  const expectPromptStages = await witness(page, lab, host);
  const command = await wizard.showCommand();
  await wizard.follow(page.locator('[data-join-before]'));
  await wizard.join(host, command);
  await expectPromptStages(tokenIn(command).id);
  await expect.poll(() => tokenSecret(lab, tokenIn(command).id)).toBe('');
  await wizard.seeResult(host);
}

test('a second master joins, and etcd shows two voters with a warning', async ({ page, lab, wizard }) => {
  const host = await addHost(lab, 'cp2', 'control-plane');
  await wizard.begin(host);
  await expect(page.locator('[data-quorum]')).toContainText(/1 voter, quorum 1.*2 voters, quorum 2/);
  await joinMaster(page, lab, wizard, host);

  expect(await etcdMembers(lab)).toMatchObject(voting('cp1', 'cp2'));
  await expect(page.locator('[data-quorum]')).toContainText('2 voters, quorum 2');
  await expect(wizard.finding('etcd-even-member-count')).toContainText('etcd has 2 voters');
  await page.getByRole('link', { name: 'Show on the map' }).click();
  await openView(page, 'etcd');
  await expect(page.getByText('etcd has 2 voters').first()).toBeVisible();
  await wizard.picture('etcd');
});

test('one of three masters is killed and replaced', async ({ page, lab, wizard }) => {
  for (const name of ['cp2', 'cp3']) {
    if (await nodeField(lab, name, '.metadata.name')) continue;
    await lab.lab('add-host', name);
    await lab.lab('join', name, '--control-plane');
  }
  const before = await etcdMembers(lab);
  expect(before).toMatchObject(voting('cp1', 'cp2', 'cp3'));
  await lab.lab('kill', 'cp3');
  const host = await addHost(lab, 'cp4', 'control-plane');

  await expect(async () => {
    await page.getByRole('button', { name: 'Read now' }).click();
    await expect(machine(page, 'cp3')).toContainText('Not ready', { timeout: 3000 });
  }).toPass(PATIENTLY);
  await machine(page, 'cp3').click();
  await wizard.picture('map');
  await panel(page).getByRole('link', { name: 'Replace' }).click();
  await wizard.describe(host);
  await wizard.continueTo('replace');

  const task = (name: string) => page.locator(`[data-replacement="${name}"]`);
  const expectDone = (name: string) => expect(task(name)).toHaveAttribute('data-state', 'done', PATIENTLY);
  await expectDone('quorum');
  await expect(task('remove-member')).toHaveAttribute('data-state', 'locked');
  await wizard.picture('backup');
  await passesAxe(page, 'the replacement');
  const saved = await wizard.follow(task('backup'));
  await task('backup').getByRole('textbox', { name: 'Output' }).fill(saved);
  await wizard.button('Read the output').click();
  await expectDone('backup');

  await expect(task('remove-member').locator('pre')).toContainText(`member remove ${before[2].id}`);
  await expect(wizard.button('Continue')).toBeDisabled();
  await wizard.picture('remove-member');
  await wizard.follow(task('remove-member'));
  await expectDone('remove-member');
  await wizard.follow(task('delete-node'));
  await expectDone('delete-node');
  await wizard.picture('removed');

  await wizard.continueTo('cluster');
  await expect(page.locator('[data-quorum]')).toContainText(/2 voters, quorum 2.*3 voters, quorum 2/);
  await joinMaster(page, lab, wizard, host);
  expect(await etcdMembers(lab)).toMatchObject(voting('cp1', 'cp2', 'cp4'));
  expect(await nodeField(lab, 'cp3', '.metadata.name')).toBe('');
  await expect(task('balancer')).toContainText('There is no balancer');
  await expect(wizard.step('result')).toContainText('No finding blames cp4.');
});
