/** What the settling commands print. */
export const typed = (host: string, command: string, output = '') =>
  `root@${host}:~# ${command}\n${output}\n`;

export const daemonSets = (...names: string[]) =>
  [
    'NAMESPACE     NAME              DESIRED   CURRENT   READY   UP-TO-DATE   AVAILABLE   NODE SELECTOR   AGE',
    ...['kube-proxy', ...names].map(
      (name) =>
        `kube-system   ${name.padEnd(18)}2         2         2       2            2           <none>          9d`,
    ),
  ].join('\n');

/** Each as [address, node]. */
export const podsAt = (...pods: string[][]) =>
  [
    'NAMESPACE   NAME    READY   STATUS    RESTARTS   AGE   IP               NODE     NOMINATED NODE   READINESS GATES',
    ...pods.map(
      ([ip, node], at) =>
        `default     web-${at}   1/1     Running   0          3d    ${ip.padEnd(17)}${node.padEnd(9)}<none>           <none>`,
    ),
  ].join('\n');

export const pinged = (ip: string, answers: number, size = 56) =>
  `PING ${ip} (${ip}) ${size}(${size + 28}) bytes of data.\n\n--- ${ip} ping statistics ---\n` +
  `2 packets transmitted, ${answers} received, ${100 - 50 * answers}% packet loss, time 1002ms`;

export const listOf = (...items: object[]) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 4);

export const node = (name: string, ip: string, annotations = {}, podCIDR?: string) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, annotations },
  spec: { podCIDR },
  status: {
    addresses: [{ type: 'InternalIP', address: ip }],
    conditions: [{ type: 'Ready', status: 'True' }],
  },
});

export function flannelNode(
  at: number,
  { backend = 'vxlan', mac = `6e:00:00:00:00:0${at}`, ip = `10.0.0.1${at}` } = {},
) {
  const settings = {
    'backend-type': backend,
    'backend-data': backend === 'vxlan' ? JSON.stringify({ VNI: 1, VtepMAC: mac }) : 'null',
    'kube-subnet-manager': 'true',
    'public-ip': ip,
  };
  const annotations = Object.entries(settings).map(([key, value]) => [
    `flannel.alpha.coreos.com/${key}`,
    value,
  ]);
  return node(`w${at}`, `10.0.0.1${at}`, Object.fromEntries(annotations), `10.244.${at}.0/24`);
}

export const savedRules = (input: string, forward: string, ...rules: string[]) =>
  [
    '*filter',
    `:INPUT ${input} [0:0]`,
    `:FORWARD ${forward} [9:900]`,
    ':OUTPUT ACCEPT [0:0]',
    ...rules,
    'COMMIT',
  ].join('\n');
