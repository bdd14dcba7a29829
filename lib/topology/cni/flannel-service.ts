/** The flanneld service of the OS package. */
import type { Known } from '@/lib/evidence/known';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { eventsOn, runs, serviceOn, settingOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';

export const PACKAGE_FILE = '/etc/sysconfig/flanneld';

/** The endpoints that the OS package's flanneld is given on a host. */
export const etcdEndpointsOn = ({ facts }: Machine): Known<'setting'> | undefined =>
  settingOn(facts, 'flanneld', 'etcd-endpoints');

export const isLoopbackOnly = (endpoints: string): boolean =>
  endpoints.split(',').every((url) => isLoopbackHost(hostOf(url.trim()) ?? ''));

/** Whether the OS package's own flanneld service is in use there, rather than a pod. */
export function usesHostService({ facts }: Machine): boolean | undefined {
  const { state, enabled } = serviceOn(facts, 'flanneld') ?? {};
  if (state && state !== 'inactive' && state !== 'absent') return true;
  if (
    settingOn(facts, 'flanneld', 'kube-subnet-mgr')?.value === 'true' ||
    eventsOn(facts, 'flannel-uses-kubernetes').length > 0
  )
    return false;
  const spoke =
    eventsOn(facts, 'flannel-uses-etcd', 'flannel-etcd-unreachable').length > 0 ||
    eventsOn(facts, 'unit-failed').some(({ subject }) => subject === 'flanneld');
  if (spoke || settingOn(facts, 'flanneld', 'etcd-endpoints')?.running) return true;
  return state !== undefined || enabled === false || runs(facts, 'flanneld')?.is === false
    ? false
    : undefined;
}

/** Whether an etcd member or proxy listens on the host itself. */
export function hasLocalEtcd({ facts, roles }: Machine): boolean | undefined {
  if (facts.on('listener').some(({ port }) => port === 2379 || port === 4001)) return true;
  if (facts.whole('listener')) return false;
  return (
    runs(facts, 'etcd')?.is ??
    (roles.has('etcd') || serviceOn(facts, 'etcd')?.state === 'active' || undefined)
  );
}
