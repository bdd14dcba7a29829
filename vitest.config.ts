import { defineConfig, type ViteUserConfig } from 'vitest/config';

/** These replace a module, so they cannot share the modules that other files have loaded. */
const MOCKING = ['tests/unit/config/settings.test.ts', 'tests/unit/topology/folded-tables.test.ts'];

const tier = (name: string, settings: ViteUserConfig['test'] = {}) => ({
  extends: true as const,
  test: { name, include: [`tests/${name}/**/*.test.ts`], ...settings },
});

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    // Limits for hangs only: speed is measured in benchmarks, and tiers share the machine.
    testTimeout: 300_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 20_000 } },
    projects: [
      tier('unit', { exclude: MOCKING, isolate: false, maxWorkers: '50%' }),
      tier('unit-mocking', { include: MOCKING, maxWorkers: '50%' }),
      tier('live', { maxWorkers: 2, sequence: { groupOrder: 1 } }),
      tier('package', { sequence: { groupOrder: 2 } }),
      tier('kubeadm', { sequence: { groupOrder: 2 } }),
    ],
  },
});
