import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { SharedReport } from './history-types';
import { BUNDLE_FOLDER } from './paths';

const readBundled = (name: string) => readFileSync(path.join(BUNDLE_FOLDER, name), 'utf8');

/** Only the page's own script runs, and nothing can be loaded or sent. */
const policyFor = (script: string) =>
  [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');

/** Without a "<", no text in a report can end the element that holds it. */
const asInertJson = (value: unknown) => JSON.stringify(value).replaceAll('<', '\\u003c');

/** One HTML file that shows a report with no server and no network. scripts/build-offline.ts makes its parts. */
export function offlinePage(shared: SharedReport): string {
  const script = readBundled('offline.js');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex, nofollow">
<meta name="referrer" content="no-referrer">
<title>Snapshot · Plumbline</title>
<link rel="icon" href="data:,">
<style>${readBundled('offline.css')}</style>
</head>
<body>
<noscript>This Plumbline snapshot needs JavaScript. Save the file, and open it in a browser.</noscript>
<div id="page"></div>
<script id="shared-report" type="application/json">${asInertJson(shared)}</script>
<script>${script}</script>
</body>
</html>
`;
}
