'use client';

import { ForOperators } from '@/components/ui/role';
import { useMutation, useQuery } from '@tanstack/react-query';
import { revokeShare, sharesQuery } from './requests';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Moment } from '@/components/ui/moment';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';

/** Every link that this server honours, whichever snapshot it opens. */
export function LinksInForce({ current }: { current: string }) {
  const { data, refetch } = useQuery(sharesQuery);
  const revoking = useMutation({ mutationFn: revokeShare, onSettled: () => refetch() });
  if (!data?.shares.length) return null;
  return (
    <Section title="Links in force">
      <ul aria-label="Links in force" className="divide-y rounded-lg border">
        {data.shares.map(({ id, snapshotId, title, pseudonyms, createdAt, expiresAt }) => (
          <li key={id} className="flex items-center gap-3 px-3 py-1.5">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">{snapshotId === current ? `${title} (this snapshot)` : title}</p>
              <p className="text-xs text-muted">
                {pseudonyms ? 'Pseudonyms' : 'Real names'} · made <Age time={createdAt} /> · expires{' '}
                <Moment time={expiresAt} />
              </p>
            </div>
            <ForOperators>
              <Button disabled={revoking.isPending} onClick={() => revoking.mutate(id)}>
                Revoke
              </Button>
            </ForOperators>
          </li>
        ))}
      </ul>
      {revoking.error && <Notice tone="error">{revoking.error.message}</Notice>}
    </Section>
  );
}
