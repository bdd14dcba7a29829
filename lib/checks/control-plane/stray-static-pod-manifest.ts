import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { onEach, restartKubelet } from '@/lib/fixes/services';
import { quoteHost } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { HostFacts } from '@/lib/evidence/host-facts';
import { isLater } from '@/lib/evidence/order';
import { MANIFESTS } from '@/lib/knowledge/installers/static-pods';
import { filesIn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { type Topology } from '@/lib/topology/topology';
import { isNonEmpty, shared, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who, list } from '@/lib/util/words';

/** The kubelet skips only names that start with a dot. */
const READ_BY_KUBELET = /^(.*\/(?:pod-)?manifests)\/([^./][^/]*)$/;
const EXTENSION = /\.(?:ya?ml|json|manifest)/;
const BACKUP_WORD = String.raw`(?:ba?c?k(?:u?p)?|old|orig(?:inal)?|copy|saved?|new|te?mp|v?\d[\d._-]*)`;
const BACKUP_MARK = new RegExp(`^(?:#|${BACKUP_WORD}[._-])|(?:[._-]${BACKUP_WORD}){1,3}$`, 'g');

interface Manifest {
  path: string;
  file: string;
  pod: string;
  /** Its content was seen, rather than only its name. */
  read: boolean;
  origin: Origin;
}

interface Twins {
  kept: Manifest;
  copies: Manifest[];
}

interface Strays extends Fault {
  twins: NonEmpty<Twins>;
}

const podByName = (file: string) => file.split(EXTENSION)[0]?.replace(BACKUP_MARK, '') ?? file;

function manifestsOn(facts: HostFacts): Manifest[] {
  const defined = new Map(facts.on('manifest').map(({ file, pod }) => [file, pod]));
  return facts.on('file').flatMap(({ path, exists, origin }) => {
    const [, folder = '', file] = READ_BY_KUBELET.exec(path) ?? [];
    const listing = facts.whole('file', folder);
    const isGone = !exists || (listing && isLater(listing, origin));
    // k3s and RKE2 apply the objects in their server's folder of the same name.
    if (!file || isGone || folder.includes('/server/')) return [];
    return { path, file, pod: defined.get(path) ?? podByName(file), read: defined.has(path), origin };
  });
}

function twinsOn(facts: HostFacts): Twins[] {
  const isUsual = ({ file, pod }: Manifest) => Number(file === `${pod}.yaml`);
  return shared(manifestsOn(facts), ({ path, file, pod }) => path.slice(0, -file.length) + pod).flatMap(
    ([, alike]) => {
      const [kept, ...copies] = alike.toSorted(
        (a, b) => isUsual(b) - isUsual(a) || a.file.length - b.file.length,
      );
      // A name without an extension may be a folder, which the kubelet does not enter.
      const files = copies.filter(({ file, read }) => read || file.includes('.'));
      return kept && files.length > 0 ? { kept, copies: files } : [];
    },
  );
}

const quoteManifest = ({ origin, path, file, pod, read }: Manifest) =>
  quoteHost(origin, read ? `${path} defines the pod ${pod}` : path, file);

function look({ facts }: Machine): Strays | undefined {
  const twins = twinsOn(facts);
  if (!isNonEmpty(twins)) return undefined;
  return {
    twins,
    quotes: twins.flatMap(({ kept, copies }) => [...copies, kept].map(quoteManifest)),
    likely: !twins.some(({ kept, copies }) =>
      copies.some(({ file, read }) => read || file.includes(kept.file)),
    ),
  };
}

function describe(hosts: Group<Strays>, { install }: Topology): Words {
  const [{ kept }] = hosts[0].twins;
  const pods = unique(hosts.flatMap(({ twins }) => twins.map(({ kept }) => kept.pod)));
  const folder = kept.path.slice(0, -kept.file.length);
  const showNames = { on: hosts[0].name, command: sh`sudo grep -r '^  name:' ${folder}` };
  return {
    title: `A second file defines ${list(pods)} on ${who(hosts)}`,
    effect:
      'The kubelet reads every file in its manifest folder, whatever its extension, and runs only one of the two. Edits and upgrades seem to do nothing, or the pod comes back with old settings.',
    settle: { text: 'See which pod each file defines.', ...showNames },
    compared: hosts.flatMap(({ name, twins }) =>
      twins.flatMap(({ kept, copies }) =>
        copies.map(({ file }) => ({ label: name, value: file, note: `a copy of ${kept.file}`, wrong: true })),
      ),
    ),
    fix: {
      steps: onEach(hosts, ({ name, machine, twins }) => {
        const paths = twins.flatMap(({ copies }) => copies.map(({ path }) => path));
        return [
          { text: 'Move the copy out of the folder.', on: name, command: sh`sudo mv -i ${paths} /root/` },
          restartKubelet(machine, install, 'Restart the kubelet, so that it reads what is left.'),
        ];
      }),
      warning: `The pod restarts with what ${kept.file} says, which may never have run. Compare the two files first.`,
      confirm: { text: 'Each name appears once.', ...showNames },
    },
  };
}

export const strayStaticPodManifest = machineCheck({
  id: 'stray-static-pod-manifest',
  family: 'control-plane',
  title: 'Stray static pod manifest',
  explanation:
    'A backup beside a manifest is a manifest too. The kubelet takes two files that define one pod without a word, and the one that it reads last wins, which is usually the backup.',
  proof: "Two files in the kubelet's manifest folder define one pod, or one is named as a copy of the other.",
  quietOn: ['Names that start with a dot, as swap files have', 'Backups in another folder'],
  remedy: 'Move the copy out of the folder.',
  breaks: ['etcd-member'],
  appliesTo: ({ install }) => !install.managedBy,
  look,
  couldShow: ({ facts }) => filesIn(facts, MANIFESTS) ?? facts.on('manifest').length > 1,
  describe,
});
