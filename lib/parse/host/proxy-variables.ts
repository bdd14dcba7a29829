import { PROXY_SEARCH } from '@/lib/evidence/facts/host-joining';
import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { matching } from './lines';
import { addSettings } from './settings';
import { statementsIn } from './statements';
import { addVariable } from './variables';

const PROXY_VARIABLE = /^(?:https?|no)_proxy$/i;
const KUBECONFIG = /(?:\.kube\/config|\/admin\.conf)$/;
const ENV_NAME = /^\s*- name: ["']?((?:https?|no)_proxy)["']?$/i;
const ENV_VALUE = /^\s*value: (.*)/;

const SEARCHES_EVERYWHERE = /\benv \| grep -i _proxy\b.{0,20}grep -ri _proxy .{0,40}\/etc\/systemd\/system/;

function addAssignments(found: Found, lines: Line[], file?: string): void {
  for (const statement of statementsIn(lines))
    if (PROXY_VARIABLE.test(statement.name)) addVariable(found, statement, { running: false, file });
}

/** A proxy that the user exported, unset, set for one command or echoed applies to their kubeadm and kubectl. */
export function readShellProxy(section: Section, found: Found): void {
  if (section.promptless) return;
  if (SEARCHES_EVERYWHERE.test(section.typed ?? '') && !section.refused)
    found.add('setting', { area: 'proxy', name: PROXY_SEARCH, value: 'true', running: false });
  const exported = section.commands.flatMap(({ program, args }) => (program === 'export' ? args : []));
  const unset = section.commands.flatMap(({ program, args }) => (program === 'unset' ? args : []));
  const inline = Object.entries(section.command('kubeadm')?.env ?? {}).map((pair) => pair.join('='));
  const [asked = '', other] = section.commands.length === 1 ? (section.command('echo')?.args ?? []) : [];
  const echoed = asked.startsWith('$') && !other ? [`${asked.slice(1)}=${section.lines[0]?.text ?? ''}`] : [];
  addAssignments(
    found,
    [...unset.map((name) => `${name}=`), ...exported, ...inline, ...echoed].map((text) => ({
      number: section.line,
      text,
    })),
  );
}

/** kubeadm copies the proxy variables of its shell into the static pods. */
export function readManifestProxy(found: Found, lines: Line[], file: string): void {
  const assignments = lines.flatMap((line, index) => {
    const name = ENV_NAME.exec(line.text)?.[1];
    const value = name && ENV_VALUE.exec(lines[index + 1]?.text ?? '')?.[1];
    return value ? [{ ...line, text: `${name}=${value}` }] : [];
  });
  addAssignments(found, assignments, file);
}

/** The server that the user's kubectl dials, which their NO_PROXY must hold. */
export function readKubectlServer(section: Section, found: Found): void {
  const isViewed = section.command('kubectl')?.args.join(' ').includes('config view') ?? false;
  if (!isViewed && !KUBECONFIG.test(section.path ?? '')) return;
  const [only, other] = matching(section.lines, /^server: ["']?(?<url>https:[^\s"']+)/);
  if (!only || other) return;
  const entry = { name: 'server', value: only.groups.url ?? '', line: only.line };
  addSettings(found, 'kubectl', [entry], { running: false, file: section.path });
}
