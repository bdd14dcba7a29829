/** Questions about one machine's kubelet and container runtime. Undefined always means unknown. */
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { SettingArea } from '@/lib/evidence/facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { isAtLeast } from '@/lib/util/version';
import { eventsOn, runs, settingOn } from './host';
import type { Machine } from './machines';

export const RUNTIMES = ['containerd', 'crio', 'docker'] as const;

export type Runtime = (typeof RUNTIMES)[number];

export interface Stated {
  value: string;
  origin: Origin;
}

/** A flag counts before the config file, in whatever order they were shown. */
export function kubeletSetting(facts: FactIndex, host: string, name: string): Known<'setting'> | undefined {
  const given = facts
    .on(host, 'setting')
    .filter((setting) => setting.area === 'kubelet' && setting.name === name);
  return (
    given.find(({ running }) => running) ??
    given.findLast(({ file }) => file && !/\.ya?ml$/.test(file)) ??
    given.at(-1)
  );
}

/** What the host has installed. Its Node goes on showing the versions of the last kubelet that started. */
export function installedVersion(facts: FactIndex, host: string, program: SettingArea): Stated | undefined {
  const logged = eventsOn(facts, host, 'version-announced').find(({ subject }) => subject === program);
  const version = logged?.values?.version;
  return (
    settingOn(facts, host, program, 'version') ??
    (version ? { value: version, origin: logged.origin } : undefined)
  );
}

export function kubeletVersionOn(facts: FactIndex, { name, node }: Machine): Stated | undefined {
  const reported = node?.kubeletVersion
    ? { value: node.kubeletVersion, origin: originOf(node, 'kubeletVersion') }
    : undefined;
  return installedVersion(facts, name, 'kubelet') ?? reported;
}

export function containerdVersionOn(facts: FactIndex, { name, node }: Machine): Stated | undefined {
  const value = /^containerd:\/\/(.+)/.exec(node?.runtime ?? '')?.[1];
  return (
    installedVersion(facts, name, 'containerd') ??
    (node && value ? { value, origin: originOf(node, 'runtime') } : undefined)
  );
}

const runtimeNamedIn = (text = '') =>
  RUNTIMES.find((runtime) => text.replace('cri-o', 'crio').includes(runtime));

/** The runtime that its kubelet talks to. Docker brings a containerd of its own, which no kubelet uses. */
export function runtimeOn(facts: FactIndex, machine: Machine): Runtime | undefined {
  const { name, node } = machine;
  const dialled = eventsOn(facts, name, 'cri-unimplemented').find(({ values }) => values?.socket)?.values
    ?.socket;
  const named = runtimeNamedIn(kubeletSetting(facts, name, 'container-runtime-endpoint')?.value ?? dialled);
  if (named) return named;
  const hasDockershim = isAtLeast(kubeletVersionOn(facts, machine)?.value, '1.24') === false;
  if (node?.runtime) return runtimeNamedIn(node.runtime);
  if (runs(facts, name, 'crio')?.is) return 'crio';
  const usesShim =
    hasDockershim && (kubeletSetting(facts, name, 'network-plugin') ?? runs(facts, name, 'dockerd')?.is);
  return usesShim || runs(facts, name, 'cri-dockerd')?.is || settingOn(facts, name, 'cri-dockerd', 'version')
    ? 'docker'
    : undefined;
}
