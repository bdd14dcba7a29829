import type { Format } from '@/lib/parse/format';
import { matching } from './lines';
import type { Area } from './programs';

const VERSION = String.raw`(?<version>v?\d+\.\d+\.\d+[\w.+~-]*)`;
const banner = (pattern: string) => new RegExp(`^${pattern.replace('VERSION', VERSION)}`);

/** An installed package, as dpkg, dpkg-query, apt list, rpm and yum show it. */
const installed = (name: string) =>
  new RegExp(
    String.raw`^(?:[ih]i\s+${name}\s+|${name}(?:\s+(?=\S+-\S+$)|/\S+ (?=.*\[installed)|-(?=\S+\.(?:x86_64|aarch64)$)|\.\w+\s+(?=\S+\s+@)))(?:\d:)?(?<version>\d+\.\d+\.\d+)`,
  );

/** `asked` is the program that must have been run, where its answer does not name it. */
const BANNERS: { area: Area; pattern: RegExp; asked?: string }[] = [
  { area: 'kube-apiserver', pattern: banner('Kubernetes VERSION$'), asked: 'kube-apiserver' },
  { area: 'kubelet', pattern: banner('Kubernetes VERSION$'), asked: 'kubelet' },
  { area: 'kubelet', pattern: installed('kubelet') },
  { area: 'flanneld', pattern: banner('VERSION$'), asked: 'flanneld' },
  { area: 'etcd', pattern: banner('etcd Version: VERSION$') },
  {
    area: 'containerd',
    pattern: banner(String.raw`containerd (?:\S+/containerd(?:/v2)?|containerd\.io) VERSION`),
  },
  { area: 'containerd', pattern: installed(String.raw`containerd(?:\.io)?`) },
  { area: 'containerd', pattern: banner(String.raw`Version:\s+VERSION$`), asked: 'ctr' },
  { area: 'docker', pattern: banner('Docker version VERSION, build ') },
  { area: 'docker', pattern: banner('Server Version: VERSION$'), asked: 'docker' },
  { area: 'crio', pattern: banner('crio version VERSION$') },
  { area: 'cri-dockerd', pattern: banner(String.raw`cri-dockerd VERSION \(`) },
  { area: 'cri-dockerd', pattern: installed('cri-dockerd') },
  { area: 'k3s', pattern: banner(String.raw`k3s version VERSION \(`) },
  { area: 'rke2', pattern: banner(String.raw`rke2 version VERSION \(`) },
];

const CRICTL_VERSION = banner(String.raw`RuntimeVersion:\s+VERSION`);
/** Docker's own is "Server Version: 24.0.7", without a "v". */
const API_SERVER =
  /^Server Version: (?:version\.Info\{.{0,60}?GitVersion:")?(?<version>v1\.\d+\.\d+[\w.+-]*)/;

export const versions: Format = {
  name: 'program version',
  read(section, found) {
    const lines = found.unread.filter(({ text }) => text.length < 400 && /\d\.\d/.test(text));
    const add = (area: Area, pattern: RegExp) => {
      for (const { line, groups } of matching(lines, pattern))
        found.add('setting', { area, name: 'version', value: groups.version ?? '', running: false }, line);
    };
    for (const { area, pattern, asked } of BANNERS) if (!asked || section.command(asked)) add(area, pattern);
    if (matching(lines, CRICTL_VERSION).length > 0 && /RuntimeName:\s+containerd/.test(section.raw))
      add('containerd', CRICTL_VERSION);
    const policy = section.command('apt-cache', 'apt')?.args.join(' ');
    const [, asked] = /^policy (containerd|kubelet)(?:\.io)?$/.exec(policy ?? '') ?? [];
    if (asked === 'containerd' || asked === 'kubelet') add(asked, banner('Installed: VERSION'));
    for (const { line, groups } of matching(lines, API_SERVER))
      found.add('cluster', { version: groups.version }, line);
  },
};
