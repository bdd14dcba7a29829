import { sh } from '@/lib/util/shell';

const MOST_HOSTS = 12;

/** For the first few hosts. Their reports go into the dashboard's `cluster`, or else into a folder. */
export function collectFrom(hosts: string[], cluster: string | undefined): string {
  const destination = cluster ? ['--into', cluster] : ['-o', 'reports'];
  return sh`plumbline collect ${hosts.slice(0, MOST_HOSTS)} --sudo ${destination}`;
}
