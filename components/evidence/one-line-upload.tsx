'use client';

import type { Site } from '@/lib/net/site';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { LiveCluster } from './destination';
import { TokenList } from './token-list';
import { createUploadToken, evidencePath, uploadTokensQuery } from '@/components/api/evidence';
import { Button } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { Notice } from '@/components/ui/notice';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { sh } from '@/lib/util/shell';

const urlFor = ({ publicUrl }: Site) => publicUrl ?? location.origin;

function uploadCommand(url: string, cluster: string, token: string): string {
  const header = `Authorization: Bearer ${token}`;
  const [script, evidence] = [`${url}/api/v1/collector`, `${url}/api/v1${evidencePath(cluster)}`];
  // With -f, curl would hide why a report was refused.
  return sh`curl -fsS -H ${header} ${script} | sudo sh | curl -sS -H ${header} --data-binary @- ${evidence}`;
}

/** What stands between a host and this dashboard. */
function Reach({ site }: { site: Site }) {
  const url = urlFor(site);
  if (isLoopbackHost(site.host) && !site.publicUrl) {
    return (
      <Notice tone="warning">
        This dashboard listens only on {site.host}, so other hosts cannot reach it. Use ssh as above, or start
        it with <code>--host 0.0.0.0</code>, or behind a proxy with <code>--public-url</code>.
      </Notice>
    );
  }
  const isLocal = isLoopbackHost(hostOf(url) ?? '');
  if (!isLocal && url.startsWith('https:')) return null;
  return (
    <Notice tone="warning">
      {isLocal && `In the line, replace ${url} with an address at which the hosts reach this dashboard. `}
      The script comes over plain HTTP and runs as root, so use this only on a network that you trust.
    </Notice>
  );
}

export function OneLineUpload({ name, site }: LiveCluster) {
  const { data: tokens = [], refetch } = useQuery(uploadTokensQuery(name));
  const onSettled = () => refetch();
  const making = useMutation({ mutationFn: () => createUploadToken(name), onSettled });
  const made = tokens.some(({ id }) => id === making.data?.id) ? making.data : undefined;
  return (
    <>
      <p>
        The line holds a token that lasts an hour. It can fetch the script, which lists the Nodes to ping, and
        send this cluster a host report, and nothing else. It cannot replace evidence that you or another line
        added: remove that first.
      </p>
      <Reach site={site} />
      {made ? (
        <Command text={uploadCommand(urlFor(site), name, made.token)} />
      ) : (
        <Button disabled={making.isPending} onClick={() => making.mutate()}>
          Make the line
        </Button>
      )}
      {making.error && <Notice tone="error">{making.error.message}</Notice>}
      <TokenList cluster={name} agent={false} />
    </>
  );
}
