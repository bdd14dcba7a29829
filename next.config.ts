import type { NextConfig } from 'next';

const config: NextConfig = {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  images: { unoptimized: true },
  // `npm run lint` checks the types. Doing it here too would slow every install and first start.
  typescript: { ignoreBuildErrors: true },
  poweredByHeader: false,
  devIndicators: false,
  // Otherwise Next writes instruction files into the checkout, and asks the registry about upgrades.
  agentRules: false,
  experimental: { agentUpgrade: false, mcpServer: false, preloadEntriesOnStart: false },
};

export default config;
