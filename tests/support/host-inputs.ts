/** Evidence for the tests of the server and the pages. */

const link = (mtu: number, address: string) =>
  [
    `2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${mtu} qdisc fq_codel state UP group default qlen 1000`,
    `    inet ${address}/24 scope global eth0`,
  ].join('\n');

export function hostReport(
  host: string,
  { address = '10.9.0.1', mtu = 1500, time = new Date(), more = '' } = {},
) {
  return [
    `==== plumbline host report 1 host=${host} time=${time.toISOString()} ====`,
    `plumbline$ hostname\n${host}`,
    'plumbline$ ps -eo args\nCOMMAND\ncontainerd\nkubelet --config=/var/lib/kubelet/config.yaml',
    `plumbline$ ip -d addr\n${link(mtu, address)}`,
    more,
    '==== end of plumbline host report ====\n',
  ].join('\n');
}

export const session = (host: string, address = '10.9.0.1') =>
  `root@${host}:~# ip addr\n${link(1500, address)}\n`;

export const nodeTable = (...rows: [name: string, status: string][]) =>
  ['$ kubectl get nodes', 'NAME STATUS ROLES AGE VERSION']
    .concat(rows.map(([name, status]) => `${name} ${status} <none> 9d v1.30.2`))
    .join('\n') + '\n';

export const inventory = (...workers: string[]) =>
  `[kube_control_plane]\ncp-1\n\n[kube_node]\n${workers.join('\n')}\n`;

/** As the agent sends it. */
export const networkReport = (host: string, options: Parameters<typeof hostReport>[1] = {}) =>
  hostReport(host, options)
    .replace(' ====', ' scope=network ====')
    .replace(/plumbline\$ ps[^$]*(?=plumbline)/, '');
