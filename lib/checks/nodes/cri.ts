/** "unknown service runtime.v1" has two causes: a runtime too old to have it, and one that has it switched off. */
import { quoteEvent, quoteStated } from '@/lib/topology/quote';
import { settingOn } from '@/lib/topology/host';
import {
  containerdVersionOn,
  installedVersion,
  kubeletVersionOn,
  runtimeOn,
  type Stated,
} from '@/lib/topology/kubelet';
import type { Machine } from '@/lib/topology/machines';
import { isReadySince } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { isAtLeast } from '@/lib/util/version';
import type { Fault } from '@/lib/checks/machine-check';
import { runsDespite, startFailure } from '@/lib/topology/kubelet-state';

/** The first release of each that serves CRI v1. */
export const FIRST_WITH_V1 = { containerd: '1.6', 'cri-dockerd': '0.3', crio: '1.20' } as const;

type Server = keyof typeof FIRST_WITH_V1;

export interface OldRuntime extends Fault {
  kind: Server;
  version?: string;
}

const CRI_PLUGIN = /(?:^|,)(?:cri|io\.containerd\.(?:grpc\.v1\.cri|cri\.v1\.\w+))(?:,|$)/;

function criOn(machine: Machine) {
  const runtime = runtimeOn(machine) ?? 'containerd';
  const server: Server = runtime === 'docker' ? 'cri-dockerd' : runtime;
  const version: Stated | undefined =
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

export function disabledPluginOn(machine: Machine, topology: Topology): Fault | undefined {
  const { version, plugins, hasV1, isDisabled, error } = criOn(machine);
  const said = error ? [quoteEvent(error)] : [];
  if (isDisabled && plugins) {
    const isItsRuntime = error ?? runtimeOn(machine);
    // A kubelet that was already up stays up when containerd comes back without the plugin.
    const isReported = isItsRuntime && plugins.origin.time !== null && !isReadySince(machine, plugins.origin);
    if (!error && !isReported && runsDespite(topology, machine, plugins.origin)) return undefined;
    return { quotes: [quoteStated('disabled_plugins', plugins), ...said], likely: !isItsRuntime };
  }
  if (!error || isDisabled === false) return undefined;
  // Every containerd before 2.0 has v1alpha2. Before a first join, Docker's packaging is by far the likelier cause.
  const lacksAlpha = error.values?.alpha && !isAtLeast(version?.value, '2.0');
  const isLikely = lacksAlpha || (!error.values?.alpha && (hasV1 ?? !error.values?.kubelet));
  return isLikely
    ? { quotes: [...said, ...(version ? [quoteStated('containerd', version)] : [])], likely: true }
    : undefined;
}

export function oldRuntimeOn(machine: Machine, topology: Topology): OldRuntime | undefined {
  const { server, version, hasV1, isDisabled, error } = criOn(machine);
  const said = error && !error.values?.alpha ? [quoteEvent(error)] : [];
  if (version && hasV1 === false) {
    const kubelet = kubeletVersionOn(machine);
    const needsV1 = kubelet && isAtLeast(kubelet.value, '1.26');
    // A newer crictl asks for v1 too, beside a kubelet that does not need it.
    const isAsked = said.length > 0 && (error?.values?.kubelet || needsV1 !== false);
    if (!isAsked && (!needsV1 || runsDespite(topology, machine, version.origin))) return undefined;
    const quotes = [
      ...said,
      quoteStated(server, version),
      ...(needsV1 ? [quoteStated('kubelet', kubelet)] : []),
    ];
    return { kind: server, version: version.value, quotes };
  }
  if (!error || said.length === 0 || hasV1 || isDisabled) return undefined;
  const isLikely = error.values?.kubelet || isDisabled === false;
  return isLikely ? { kind: server, quotes: said, likely: true } : undefined;
}
