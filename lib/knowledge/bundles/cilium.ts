import type { BundleProfile } from './bundle';

const TIME = '\\d+-\\d+';

export const ciliumSysdump: BundleProfile = {
  title: 'sysdump',
  marks: [
    `(k8s-(nodes|pods|events)|cilium-(daemonset|configmap)|ciliumnodes)-${TIME}.yaml`,
    `logs-cilium-*-${TIME}(-prev)?.log`,
    'cilium-sysdump.log',
  ],
  owns: [`*-${TIME}**`],
  lists: [`k8s-nodes-${TIME}.yaml`, `k8s-pods-${TIME}.yaml`],
  objects: [`(k8s-namespaces|cilium-(daemonset|configmap)|ciliumnodes)-${TIME}.yaml`],
  podLogs: [
    `logs-{pod}-{container:cilium-(agent|operator)|coredns|config|mount-cgroup|mount-bpf-fs}-${TIME}(-prev)?.log`,
  ],
};

/** It runs in a pod on the host's network, so its processes and files are not the host's. */
export const ciliumBugtool: BundleProfile = {
  title: 'sysdump',
  marks: ['cmd/(ip-a|ip--4-r|hostname|uname--a|cilium-*|bpftool-*).md'],
  host: { files: ['cmd/hostname.md'], folder: `cilium-bugtool-{pod}-${TIME}` },
  outputs: {
    'cmd/ip-a.md': 'ip a',
    'cmd/ip--d--s-l.md': 'ip -d -s l',
    'cmd/ip--{family:4|6}-{what:r|n}.md': 'ip -{family} {what}',
    'cmd/ip-rule.md': 'ip rule',
    'cmd/{program:ip6?tables-save}--c.md': '{program} -c',
    'cmd/{program:sysctl|uname}--a.md': '{program} -a',
    'cmd/lsmod.md': 'lsmod',
    'cmd/dmesg*.md': 'dmesg',
  },
};
