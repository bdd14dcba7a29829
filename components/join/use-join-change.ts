import { useMutation, useQueryClient } from '@tanstack/react-query';
import { joinQuery } from '@/components/api/joins';
import type { Join } from '@/lib/join/types';

/** A request that answers with the join, which is then shown at once. */
export function useJoinChange<Input = void>(change: (input: Input) => Promise<Join>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSuccess: async (join) => {
      const { queryKey } = joinQuery(join.id);
      // A poll that is under way would bring the older state back.
      await client.cancelQueries({ queryKey });
      client.setQueryData(queryKey, join);
    },
  });
}
