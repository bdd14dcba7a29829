import type { Format } from '@/lib/parse/format';
import { matching } from './lines';
import type { Area } from './programs';

const VERSION = String.raw`(?<version>v?\d+\.\d+\.\d+[\w.+~-]*)`;
const banner = (pattern: string) => new RegExp(`^${pattern.replace('VERSION', VERSION)}`);

/** `asked` is the program that must have been run, where its answer does not name it. */
const BANNERS: { area: Area; pattern: RegExp; asked?: string }[] = [
  { area: 'kubelet', pattern: banner('Kubernetes VERSION$'), asked: 'kubelet' },
  { area: 'kube-apiserver', pattern: banner('Kubernetes VERSION$'), asked: 'kube-apiserver' },
  { area: 'flanneld', pattern: banner('VERSION$'), asked: 'flanneld' },
  { area: 'etcd', pattern: banner('etcd Version: VERSION$') },
  {
    area: 'containerd',
    pattern: banner(String.raw`containerd (?:\S+/containerd(?:/v2)?|containerd\.io) VERSION`),
  },
  { area: 'docker', pattern: banner('Docker version VERSION, build ') },
  { area: 'docker', pattern: banner('Server Version: VERSION$'), asked: 'docker' },
  { area: 'crio', pattern: banner('crio version VERSION$') },
  { area: 'cri-dockerd', pattern: banner(String.raw`cri-dockerd VERSION \(`) },
  { area: 'k3s', pattern: banner(String.raw`k3s version VERSION \(`) },
  { area: 'rke2', pattern: banner(String.raw`rke2 version VERSION \(`) },
];

export const versions: Format = {
  name: 'program version',
  read(section, found) {
    const lines = found.unread.filter(({ text }) => text.length < 200 && /\d\.\d/.test(text));
    for (const { area, pattern, asked } of BANNERS) {
      if (asked && !section.command(asked)) continue;
      for (const { line, groups } of matching(lines, pattern))
        found.add('setting', { area, name: 'version', value: groups.version ?? '', running: false }, line);
    }
  },
};
