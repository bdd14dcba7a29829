import { agentRoute } from '@/app/_server/agent-route';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { notFound, plainText, Refusal } from '@/app/_server/route';
import { PeersQuery } from '@/app/_server/schemas';

export const GET = agentRoute(async (request, { token: { cluster }, node: own }) => {
  const { node } = readQuery(request, PeersQuery);
  if (node !== own)
    throw new Refusal(403, 'forbidden', `The agent on ${own} cannot ask for the peers of ${node}.`);
  const peers = await engine().agents.peers(cluster, node);
  if (peers === null) throw notFound(`Node named "${node}" in the last read of ${cluster}`);
  return plainText(peers);
});
