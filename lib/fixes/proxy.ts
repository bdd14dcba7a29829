import type { FixStep } from '@/lib/knowledge/fix';
import { sh } from '@/lib/util/shell';
import type { ProxyScope } from '@/lib/topology/joins/proxies';

const ALWAYS = ['localhost', '127.0.0.1', '.svc', '.cluster.local'];

/** The steps that give one scope on one host a NO_PROXY with these targets. Without a scope: the shell. */
export function exempt(on: string, scope: ProxyScope | undefined, targets: string[]): FixStep[] {
  const given = scope?.noProxy?.value.split(',').map((entry) => entry.trim()) ?? [];
  const value = [...new Set([...given, ...ALWAYS, ...targets])].filter(Boolean).join(',');
  const file = scope?.noProxy?.file ?? scope?.proxy.file;
  if (!scope?.unit) {
    return [
      {
        text: `Exempt the cluster in this shell, and put the same in ${file ?? '/etc/environment'}. Add the subnet of the nodes, and the pod and service ranges, where they are missing.`,
        on,
        command: sh`export NO_PROXY=${value} no_proxy=${value}`,
      },
      { text: 'Run the failed command again. sudo passes the variables on only with -E.', on },
    ];
  }
  const edit = `Set NO_PROXY and no_proxy to ${value} in ${file}. Add the subnet of the nodes if it is missing.`;
  if (scope.unit === 'kube-apiserver') return [{ text: `${edit} The API server restarts by itself.`, on }];
  return [
    { text: edit, on },
    {
      text: `Restart ${scope.unit}.`,
      on,
      command: sh`sudo systemctl daemon-reload && sudo systemctl restart ${scope.unit}`,
    },
  ];
}
