import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { buildCli } from './build-cli';
import { buildWeb } from './build-web';
import { fingerprint } from './fingerprint';

const STAMP = 'dist/.stamp';
const SOURCES = ['app', 'components', 'lib', 'prisma', 'public', 'scripts'];
const SETTINGS = [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'next.config.ts',
  'postcss.config.mjs',
];

const { values: flags } = parseArgs({
  options: { dev: { type: 'boolean' }, 'cli-only': { type: 'boolean' }, 'if-changed': { type: 'boolean' } },
});
const inputs = fingerprint(STAMP, [...SOURCES, ...SETTINGS]);

if (flags.dev) {
  await buildCli('.dev', { dev: true });
} else if (flags['cli-only']) {
  rmSync(STAMP, { force: true });
  await buildCli('dist', { dev: false });
} else if (!(flags['if-changed'] && inputs.unchanged)) {
  console.log('Building Plumbline…');
  rmSync('dist', { recursive: true, force: true });
  await buildCli('dist', { dev: false });
  buildWeb('dist/web');
  inputs.record();
}
