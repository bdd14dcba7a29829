import { z } from 'zod';
import { agentRoute } from '@/app/_server/agent-route';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { notFound, plainText } from '@/app/_server/route';
import { HOST_NAME, HOST_NAME_RULE } from '@/lib/parse/upload-rules';

const Query = z.object({ node: z.string().regex(HOST_NAME, HOST_NAME_RULE) });

export const GET = agentRoute(async (request, { cluster }) => {
  const { node } = readQuery(request, Query);
  const peers = await engine().agents.peers(cluster, node);
  if (peers === null) throw notFound(`Node named "${node}" in the last read of ${cluster}`);
  return plainText(peers);
});
