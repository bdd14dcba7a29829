import { test as base } from '@/tests/browser/pages';
import { startHostsLab, type HostsLab } from '@/tests/lab/hosts-lab';
import { startSwitchServer, type SwitchServer } from '@/tests/lab/switch-server';
import { Wizard } from './wizard';

interface Fixtures {
  serveFlags: string[];
  dashboard: SwitchServer;
  wizard: Wizard;
}

/** One cluster, at first of cp1 and w1, serves every test until one fails. Each test has its own hosts and dashboard. */
export const test = base.extend<Fixtures, { lab: HostsLab }>({
  lab: [
    async ({}, provide) => {
      const lab = await startHostsLab(2);
      await provide(lab);
      await lab.down();
    },
    { scope: 'worker', timeout: 600_000 },
  ],
  serveFlags: [['--allow-join-tokens'], { option: true }],
  dashboard: async ({ lab, serveFlags }, provide) => {
    const dashboard = await startSwitchServer(lab, serveFlags);
    await provide(dashboard);
    await dashboard.stop();
  },
  wizard: async ({ page, lab, dashboard }, provide) => {
    await page.goto(dashboard.loginUrl);
    await provide(new Wizard(page, lab));
  },
});
