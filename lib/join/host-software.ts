/** The kubelet, the runtime and the kernel settings that kubeadm expects to find. */
import { persistSysctl } from '@/lib/fixes/hosts';
import { quoteHost, quoteStated } from '@/lib/topology/quote';
import { familyOf } from '@/lib/net/range';
import { runs, serviceOn, settingOn } from '@/lib/topology/host';
import { sysctlOn } from '@/lib/topology/host-network';
import { installedVersion } from '@/lib/topology/kubelet';
import { isAtLeast, parseVersion } from '@/lib/util/version';
import { foreseen, type Rehearsal } from './rehearsal';
import { runtimeAreaOn, runtimesOn } from './reported-host';
import { asError, asWarning, judge, met, obstacle, unknown, unmet, type Verdict } from './requirement';

const installStep = ({ newcomer, cluster }: Rehearsal) => ({
  text: `Install kubeadm and kubelet of ${cluster.install.version ?? "the cluster's version"}, and hold both packages. On pkgs.k8s.io each minor release has a repository of its own.`,
  on: newcomer.name,
});

function withoutKubelet(rehearsal: Rehearsal): Verdict {
  const { newcomer, host } = rehearsal;
  const service = serviceOn(host.facts, 'kubelet');
  const isWholeReport =
    host.origin.time !== null && host.evidence.sources.every(({ state }) => state === 'ok');
  if (service?.enabled || !(isWholeReport || service?.state === 'absent'))
    return unknown('The report does not show what kubelet --version prints.');
  return unmet('join-kubelet-missing', {
    severity: 'error',
    nodes: [newcomer],
    title: `No kubelet is installed on ${host.name}`,
    effect: 'kubeadm configures a kubelet, but does not install one.',
    fix: { steps: [installStep(rehearsal)] },
  });
}

export function versionFits(rehearsal: Rehearsal): Verdict {
  const { newcomer, host, cluster } = rehearsal;
  const own = installedVersion(host.facts, 'kubelet');
  const { version } = cluster.install;
  if (!own) return withoutKubelet(rehearsal);
  if (!version) return unknown(`Its kubelet is ${own.value}, and the cluster's version is not known.`);
  const skews = foreseen(rehearsal, 'version-skew-unsupported').map(asError);
  if (skews.length > 0 || parseVersion(own.value)?.minor === parseVersion(version)?.minor)
    return judge(skews, met(`Its kubelet is ${own.value}, and the cluster ${version}.`));
  return unmet('version-skew-unsupported', {
    severity: 'warning',
    nodes: [newcomer],
    title: `The kubelet of ${host.name} is ${own.value}, and the cluster ${version}`,
    effect:
      "That kubelet is supported, but a kubeadm of its release is not: kubeadm must have the cluster's.",
    evidence: [quoteStated('kubelet', own)],
    fix: { steps: [installStep(rehearsal)] },
  });
}

export function runtimeWorks(rehearsal: Rehearsal): Verdict {
  const { newcomer, host, cluster } = rehearsal;
  const [runtime] = runtimesOn(host);
  const listing = host.facts.whole('process');
  // Before 1.24 the kubelet talks to Docker, and leaves Docker's containerd alone.
  if (isAtLeast(cluster.install.version, '1.24') === false && runs(host.facts, 'dockerd')?.is)
    return met('Docker runs.');
  if (runtime)
    return judge(
      foreseen(rehearsal, 'cri-plugin-disabled', 'container-runtime-too-old'),
      met(`${runtime} runs.`),
    );
  if (!listing) return unknown('The report does not show what runs there.');
  const installed = (['crio', 'containerd'] as const).find((name) => installedVersion(host.facts, name));
  const step = installed
    ? {
        text: `Start ${installed}, now and at every boot.`,
        command: `sudo systemctl enable --now ${installed}`,
      }
    : { text: 'Install containerd or CRI-O, as on the other nodes, and start it.' };
  return unmet('join-runtime-missing', {
    severity: 'error',
    nodes: [newcomer],
    title: `No container runtime runs on ${host.name}`,
    effect: "kubeadm's preflight stops at that.",
    evidence: [quoteHost(listing, 'Neither containerd, CRI-O nor cri-dockerd is among its processes.')],
    fix: { steps: [{ ...step, on: host.name }] },
  });
}

export function cgroupsAgree(rehearsal: Rehearsal): Verdict {
  const { host, kubelet } = rehearsal;
  const area = runtimeAreaOn(host) ?? 'containerd';
  const own = settingOn(host.facts, area, 'cgroup-driver')?.value;
  const mismatches = foreseen(rehearsal, 'cgroup-driver-mismatch');
  if (!own) return judge(mismatches, unknown("The report does not show the runtime's cgroup driver."));
  if (!kubelet.cgroupDriver)
    return judge(
      mismatches,
      unknown(`${area} uses ${own}. The report of a healthy node would show what the kubelets use.`),
    );
  return judge(
    mismatches,
    met(own === kubelet.cgroupDriver ? `Both use ${own}.` : `The kubelet takes ${own} from ${area}.`),
  );
}

export function swapIsOff(rehearsal: Rehearsal): Verdict {
  const { host, kubelet } = rehearsal;
  const swap = host.facts.on('swap')[0];
  if (!swap) return unknown('The report does not show /proc/swaps.');
  const refusals = foreseen(rehearsal, 'swap-enabled');
  return judge(
    // The default is assumed when the cluster's own setting was not seen.
    kubelet.failSwapOn === undefined ? refusals.map(asWarning) : refusals,
    met(swap.active ? "Swap is on, and the cluster's kubelets allow that." : 'Swap is off.'),
  );
}

const BRIDGE_FILTER = 'net.bridge.bridge-nf-call-iptables';

export function bridgeIsFiltered(rehearsal: Rehearsal): Verdict {
  const { newcomer, host, cluster } = rehearsal;
  const { facts, name } = host;
  const value = sysctlOn(facts, BRIDGE_FILTER)?.value;
  if (value === '1') return met(`${BRIDGE_FILTER} is 1.`);
  const isOff =
    value === '0' || facts.on('module').some((one) => one.name === 'br_netfilter' && !one.present);
  if (!isOff) return unknown(`The report does not show ${BRIDGE_FILTER}.`);
  const findings = foreseen(rehearsal, 'bridge-netfilter-off');
  if (findings.length > 0 || isAtLeast(cluster.install.version, '1.30') !== false)
    return judge(
      findings,
      cluster.network.cni === 'unknown'
        ? unknown('It is off, and the CNI is not known.')
        : met('It is off, and this CNI does not need it.'),
    );
  const load =
    'sudo modprobe br_netfilter\necho br_netfilter | sudo tee /etc/modules-load.d/br_netfilter.conf';
  return unmet('bridge-netfilter-off', {
    severity: 'error',
    nodes: [newcomer],
    title: `br_netfilter is off on ${name}`,
    effect: "Before 1.30, kubeadm's preflight stops at that, whatever the CNI.",
    fix: {
      steps: [
        { text: 'Load the module, now and at every boot.', on: name, command: load },
        persistSysctl(name, BRIDGE_FILTER, 'bridge'),
      ],
    },
  });
}

export function forwards(rehearsal: Rehearsal): Verdict {
  const { newcomer, host } = rehearsal;
  const { facts, name } = host;
  const findings = foreseen(rehearsal, 'ip-forward-disabled');
  const ipv6 = 'net.ipv6.conf.all.forwarding';
  if (familyOf(newcomer.address) === 6 && sysctlOn(facts, ipv6)?.value === '0')
    findings.push(
      obstacle('ip-forward-disabled', {
        subject: `${name}:ipv6`,
        severity: 'error',
        nodes: [newcomer],
        title: `IPv6 forwarding is off on ${name}`,
        effect: 'Pods there could reach no other node.',
        fix: { steps: [persistSysctl(name, ipv6, 'forwarding-ipv6')] },
      }),
    );
  const isOn = sysctlOn(facts, 'net.ipv4.ip_forward')?.value === '1';
  return judge(
    findings,
    isOn ? met('net.ipv4.ip_forward is 1.') : unknown('The report does not show net.ipv4.ip_forward.'),
  );
}
