/** "unknown service runtime.v1" has two causes: a runtime too old to have it, and one that has it switched off. */
import { settingOn } from '@/lib/topology/host';
import { containerdVersionOn, installedVersion, runtimeOn } from '@/lib/topology/kubelet';
import type { Machine } from '@/lib/topology/machines';
import { isAtLeast } from '@/lib/util/version';
import { startFailure } from '@/lib/topology/kubelet-state';

/** The first release of each that serves CRI v1. */
export const FIRST_WITH_V1 = { containerd: '1.6', 'cri-dockerd': '0.3', crio: '1.20' } as const;

export type Server = keyof typeof FIRST_WITH_V1;

const CRI_PLUGIN = /(?:^|,)(?:cri|io\.containerd\.(?:grpc\.v1\.cri|cri\.v1\.\w+))(?:,|$)/;

export function criOn(machine: Machine) {
  const runtime = runtimeOn(machine) ?? 'containerd';
  const server: Server = runtime === 'docker' ? 'cri-dockerd' : runtime;
  const version =
    server === 'containerd' ? containerdVersionOn(machine) : installedVersion(machine.facts, server);
  const plugins = settingOn(machine.facts, 'containerd', 'disabled-plugins');
  const isLoaded = settingOn(machine.facts, 'containerd', 'cri-plugin')?.value === 'ok';
  return {
    server,
    version,
    plugins,
    hasV1: isAtLeast(version?.value, FIRST_WITH_V1[server]),
    isDisabled: isLoaded || server !== 'containerd' ? false : plugins && CRI_PLUGIN.test(plugins.value),
    error: startFailure(machine, 'cri-unimplemented'),
  };
}
