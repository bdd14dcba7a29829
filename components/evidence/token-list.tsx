'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { useReloadReport } from './destination';
import { revokeUploadToken, uploadTokensQuery } from '@/components/api/evidence';
import { Age } from '@/components/ui/age';
import { Notice } from '@/components/ui/notice';

/** A cluster's tokens of one kind that are in force. */
export function TokenList({ cluster, agent }: { cluster: string; agent: boolean }) {
  const { data: tokens = [], error, refetch } = useQuery(uploadTokensQuery(cluster));
  const reload = useReloadReport();
  const revoking = useMutation({
    mutationFn: (id: string) => revokeUploadToken(cluster, id),
    onSettled: () => Promise.all([refetch(), reload(cluster)]),
  });
  const failure = revoking.error ?? error;
  const shown = tokens.filter((token) => token.agent === agent);
  return (
    <>
      {failure && <Notice tone="error">{failure.message}</Notice>}
      <ul aria-label={agent ? 'Agent tokens' : 'Upload tokens'} className="text-xs text-muted empty:hidden">
        {shown.map(({ id, createdAt, expiresAt }) => (
          <li key={id} className="py-0.5">
            Token <code>{id.slice(0, 8)}</code>, made <Age time={createdAt} />, valid until{' '}
            {new Date(expiresAt).toLocaleString()} ·{' '}
            <button type="button" className="text-link text-ink" onClick={() => revoking.mutate(id)}>
              Revoke
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
