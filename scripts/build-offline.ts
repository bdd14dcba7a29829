import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import tailwind from '@tailwindcss/postcss';
import { build } from 'esbuild';
import postcss from 'postcss';

const STYLES = 'app/globals.css';

/** The dashboard's fonts are files on the server. */
const SYSTEM_FONTS = ':root{--font-geist-sans:system-ui;--font-geist-mono:ui-monospace}';

async function bundleScript(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ['components/share/offline-main.tsx'],
    bundle: true,
    minify: true,
    write: false,
    jsx: 'automatic',
    target: 'es2022',
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  // esbuild escapes "</script", but "<!--" also changes where an inline script ends.
  return outputFiles.map(({ text }) => text.replaceAll('<!--', '\\x3c!--')).join('');
}

async function compileStyles(): Promise<string> {
  const compiler = postcss([tailwind({ optimize: { minify: true } })]);
  const { css } = await compiler.process(readFileSync(STYLES, 'utf8'), { from: STYLES });
  return css + SYSTEM_FONTS;
}

/** Makes the parts that lib/server/offline-page.ts inlines. `folder` is the worker's. */
export async function buildOffline(folder: string): Promise<void> {
  const [script, styles] = await Promise.all([bundleScript(), compileStyles()]);
  writeFileSync(path.join(folder, 'offline.js'), script);
  writeFileSync(path.join(folder, 'offline.css'), styles);
}
