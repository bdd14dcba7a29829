import { defineConfig } from '@playwright/test';
import { launchOptions } from './scripts/chromium';

export default defineConfig({
  projects: [
    { name: 'browser', testDir: 'tests/browser', outputDir: 'test-results/browser' },
    {
      name: 'wizard',
      testDir: 'tests/wizard',
      outputDir: 'test-results/wizard',
      timeout: 600_000,
    },
  ],
  testMatch: '**/*.spec.ts',
  // A file may start its own lab and server.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: launchOptions(),
  },
});
