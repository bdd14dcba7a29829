/** What the settling commands of several families print. */

export const briefAddresses = (...cidrs: string[]) =>
  [
    'lo               UNKNOWN        127.0.0.1/8 ::1/128 ',
    ...cidrs.map(
      (cidr, at) => `eth${at}             UP             ${cidr} fe80::5054:ff:fe00:${at + 1}/64 `,
    ),
  ].join('\n');

/** Each node is "name status role address". */
export const wideNodes = (...rows: string[]) =>
  [
    'NAME   STATUS   ROLES   AGE   VERSION   INTERNAL-IP   EXTERNAL-IP   OS-IMAGE   KERNEL-VERSION   CONTAINER-RUNTIME',
    ...rows.map((row) => {
      const [name, status, role, ip] = row.split(' ');
      return `${name}   ${status}   ${role}   9d   v1.30.2   ${ip}   <none>   Ubuntu 22.04.4 LTS   5.15.0-107-generic   containerd://1.7.2`;
    }),
  ].join('\n');

/** Of `ss -lntp`. Each listener is "address:port program". */
export const sockets = (...rows: string[]) =>
  rows
    .map((row) =>
      row.replace(/(\S+) (\S+)/, 'LISTEN 0      4096   $1      0.0.0.0:*    users:(("$2",pid=812,fd=3))'),
    )
    .join('\n');
