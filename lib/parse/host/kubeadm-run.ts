import type { KubeadmRunFact } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp } from '@/lib/net/range';
import { flagEntries } from '@/lib/parse/flags';
import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { hasLine } from './lines';

const HOST = String.raw`(?:[a-z\d][\w.-]{0,252}|\[[\da-f:]{2,45}\])`;
const ENDPOINT = new RegExp(String.raw`^${HOST}:\d{2,5}$`, 'i');
const HOST_OR_ENDPOINT = new RegExp(String.raw`^${HOST}(?::\d{2,5})?$`, 'i');
const OWN_OUTPUT = /^(?:\[(?:preflight|init|discovery|kubeadm)\] |(?:error: )?error execution phase )/;

const fitting = (pattern: RegExp, value = '') => (pattern.test(value) ? value : undefined);

/** A flag that was left out is known to be unset, unless a config file may set it. */
function initSettings(flags: Map<string, string>): Partial<KubeadmRunFact> {
  const isUnset = (flag: string) => !flags.has(flag) && !flags.has('config');
  function ranges(flag: string): string[] | undefined {
    const cidrs = (flags.get(flag) ?? '').split(',').flatMap((text) => canonicalCidr(text) ?? []);
    return cidrs.length > 0 || isUnset(flag) ? cidrs : undefined;
  }
  return {
    podRanges: ranges('pod-network-cidr'),
    serviceRanges: ranges('service-cidr'),
    controlPlaneEndpoint: isUnset('control-plane-endpoint')
      ? null
      : fitting(HOST_OR_ENDPOINT, flags.get('control-plane-endpoint')),
  };
}

function runOf({ program, args }: Command): KubeadmRunFact | undefined {
  const verb = args.find((word) => !/^(?:-|\d+$)/.test(word));
  const changesNothing = args.some((word) => /^(?:phase|--dry-run|--help|-h)$/.test(word));
  if (program !== 'kubeadm' || (verb !== 'init' && verb !== 'join') || changesNothing) return undefined;
  const flags = new Map(flagEntries(args));
  const common = {
    hasConfig: flags.has('config'),
    advertiseAddress: canonicalIp(flags.get('apiserver-advertise-address') ?? ''),
    nodeName: fitting(/^[a-z\d][\w.-]{0,252}$/i, flags.get('node-name')),
  };
  if (verb === 'init') return { verb, controlPlane: true, ...common, ...initSettings(flags) };
  const asMaster = flags.get('control-plane') ?? flags.get('experimental-control-plane');
  return {
    verb,
    endpoint: args.find((word) => ENDPOINT.test(word) && !word.startsWith('sha256:')),
    controlPlane: asMaster !== undefined && asMaster !== 'false',
    caHash: fitting(/^sha256:[\da-f]{64}$/i, flags.get('discovery-token-ca-cert-hash')),
    ...common,
  };
}

export const kubeadmRun: Format = {
  name: 'kubeadm command',
  read(section, found) {
    for (const run of section.commands.flatMap((command) => runOf(command) ?? [])) {
      // A master prints join commands for other hosts, and guides quote them.
      if (section.promptless && run.verb === 'join' && !hasLine(section.lines, OWN_OUTPUT)) continue;
      found.add('kubeadmRun', run);
    }
  },
};
