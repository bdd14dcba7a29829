import { z } from 'zod';
import { unknownKeys } from './kubeadm-keys';
import { mask } from '@/lib/evidence/mask';
import type { Document } from '@/lib/parse/documents';
import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

const GROUP = 'kubeadm.k8s.io/';
const MOST_KEYS = 50;
const PLAIN_KEY = /^[\w.-]{1,200}$/;

const header = z.object({
  apiVersion: z.string().startsWith(GROUP).max(40),
  kind: z.string(),
  cloudProvider: z
    .string()
    .regex(/^[\w-]{1,40}$/)
    .optional()
    .catch(undefined),
});

/** Each step of the path is looked for below the one before. */
function lineOf({ source, line }: Document, path: string[]): Line {
  const lines = source.split('\n').map((text) => text.trim().replaceAll('"', ''));
  const at = path.reduce(
    (from, key) => lines.findIndex((text, index) => index >= from && text.startsWith(`${key}:`)),
    0,
  );
  return { number: line + Math.max(at, 0), text: '' };
}

/** What a kubeadm config file says of its host. False for any other document. */
export function readKubeadmFile(file: Document, section: Section, found: Found): boolean {
  const { apiVersion, kind, cloudProvider } = header.safeParse(file.document).data ?? {};
  if (!apiVersion || !kind) return false;
  const strangers = unknownKeys(file.document, kind, apiVersion.slice(GROUP.length)).slice(0, MOST_KEYS);
  for (const path of strangers.filter((steps) => PLAIN_KEY.test(steps.join('.'))))
    found.add('unknownKubeadmKey', { key: mask(path.join('.')), kind, apiVersion }, lineOf(file, path));
  if (cloudProvider && !strangers.some(([key]) => key === 'cloudProvider')) {
    const setting = { name: 'cloud-provider', value: cloudProvider, running: false, file: section.path };
    found.add('setting', { area: 'kubelet', ...setting }, lineOf(file, ['cloudProvider']));
  }
  return true;
}
