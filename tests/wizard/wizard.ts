import { expect, test, type Locator, type Page } from '@playwright/test';
import { readFile, writeFile } from 'node:fs/promises';
import type { HostsLab } from '@/tests/lab/hosts-lab';
import { nodeField, PATIENTLY, readiness, runOn, startOn, withPatches, type Host } from './hosts';

/** An operator at the wizard, who has a shell on each of the lab's hosts. */
export class Wizard {
  #pictures = 0;

  constructor(
    private readonly page: Page,
    private readonly lab: HostsLab,
  ) {}

  button = (name: string) => this.page.getByRole('button', { name, exact: true });
  step = (name: string) => this.page.locator(`[data-step="${name}"]`);
  stage = (name: string) => this.page.locator(`[data-stage="${name}"]`);
  finding = (check: string) => this.page.locator(`[data-finding="${check}"]`);
  requirements = (state: string) => this.page.locator(`[data-requirement][data-state="${state}"]`);

  /** The titles and effects of the findings that block this step. */
  obstacles = () => this.requirements('failed').locator('[data-finding] > summary');

  /** Kept in the test's output folder, when PICTURES is set. */
  async picture(name: string) {
    if (!process.env.PICTURES) return;
    const path = test.info().outputPath(`${++this.#pictures}-${name}.png`);
    await this.page.screenshot({ path, fullPage: true });
  }

  async continueTo(step: string) {
    await this.button('Continue').click();
    await expect(this.step(step)).toBeVisible();
  }

  async describe({ name, address, role }: Host) {
    await this.page.getByLabel('Name', { exact: true }).fill(name);
    await this.page.getByLabel('Address', { exact: true }).fill(address);
    await this.page.getByLabel('Role', { exact: true }).selectOption(role);
    await expect(this.page.getByLabel('Method', { exact: true })).toHaveValue('kubeadm');
    await this.picture('node');
  }

  /** From the map to the check of the cluster. */
  async begin(host: Host) {
    await this.page.getByRole('link', { name: 'Add node' }).click();
    await this.describe(host);
    await this.continueTo('cluster');
  }

  /** Runs the page's script on the host by the page's command, and pastes the report. */
  async checkHost({ name }: Host) {
    const [download] = await Promise.all([
      this.page.waitForEvent('download'),
      this.page.getByRole('link', { name: 'Download the script' }).click(),
    ]);
    const command = await this.step('host').locator('pre', { hasText: '> report.txt' }).first().textContent();
    // The first command makes the operator's home.
    const home = (await runOn(this.lab, name, 'pwd')).trim();
    const inHome = (file: string) => this.lab.hostFile(name, `${home}/${file}`);
    await writeFile(inHome(download.suggestedFilename()), await readFile(await download.path()));
    await runOn(this.lab, name, command ?? '');
    await this.page
      .getByRole('textbox', { name: 'Host report' })
      .fill(await readFile(inHome('report.txt'), 'utf8'));
    await this.button('Check the host').click();
    await expect(this.page.getByText('The report was checked.')).toBeVisible();
    await this.picture('host');
  }

  /** From the check of the cluster to the command's step. Nothing may be wrong with either. */
  async passChecks(host: Host) {
    await expect(this.requirements('met').first()).toBeVisible();
    await expect(this.obstacles()).toHaveText([]);
    await this.picture('cluster');
    await this.continueTo('host');
    await this.checkHost(host);
    await expect(this.obstacles()).toHaveText([]);
    await this.continueTo('command');
  }

  async skipHostCheck() {
    await this.button('Skip the host check').click();
    await expect(this.step('command')).toBeVisible();
  }

  async showCommand(button = 'Show the command') {
    await this.button(button).click();
    const code = this.page.locator('[data-join-command] code');
    await expect(code).toBeVisible();
    await this.picture('command');
    return (await code.textContent()) ?? '';
  }

  /** Runs each command of a list on the host that it names, or else on cp1. Gives what they printed. */
  async follow(list: Locator) {
    const steps = await list.locator('li:has(pre)').evaluateAll((items) =>
      items.map((item) => ({
        host: /^Run on (\S+)$/m.exec((item as HTMLElement).innerText)?.[1] ?? 'cp1',
        command: item.querySelector('pre')?.textContent ?? '',
      })),
    );
    expect(steps, `the commands in ${list}`).not.toEqual([]);
    let output = '';
    for (const { host, command } of steps) output += await runOn(this.lab, host, command);
    return output;
  }

  /** Starts the join on the host, and tells the wizard so. */
  async start({ name, role }: Host, command: string) {
    const running = startOn(this.lab, name, role === 'worker' ? command : withPatches(command));
    await this.button('I have run it').click();
    await expect(this.step('progress')).toBeVisible();
    return running;
  }

  /** Runs the join to its end. The lab does the work of flanneld once the Node exists. */
  async join(host: Host, command: string) {
    const { code, output } = await (await this.start(host, command)).ended;
    expect(code, output).toBe(0);
    await expect.poll(() => nodeField(this.lab, host.name, '.spec.podCIDR'), PATIENTLY).not.toBe('');
    await expect(this.stage('pod-cidr')).toHaveAttribute('data-state', 'done');
    // kubeadm has said that all is well.
    await expect(this.stage('cni-ready')).toHaveAttribute('data-state', 'waiting');
    await expect(this.stage('ready')).toHaveAttribute('data-state', 'waiting');
    await this.picture('progress');

    await this.lab.lab('overlay');
    await expect(this.page.locator('[data-join-state=joined]')).toBeVisible(PATIENTLY);
    expect(await readiness(this.lab, host.name)).toBe('True');
    await this.picture('joined');
  }

  async seeResult({ name }: Host) {
    await this.button('See the result').click();
    await expect(this.page.locator('[data-change]', { hasText: name }).first()).toBeVisible();
    await this.picture('result');
  }

  async cancel() {
    await this.button('Cancel the join').click();
    await this.button('Yes, cancel it').click();
    await expect(this.page.locator('[data-join-state=cancelled]')).toBeVisible();
  }
}
