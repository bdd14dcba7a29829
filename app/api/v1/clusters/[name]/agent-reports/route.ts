import { z } from 'zod';
import { agentRoute } from '@/app/_server/agent-route';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { found } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';
import { INTERVAL } from '@/lib/agent/settings';
import { HOST_REPORT_LIMIT } from '@/lib/parse/upload-rules';

const Query = z.object({
  interval: z.coerce.number().int().min(INTERVAL.least).max(INTERVAL.most).default(INTERVAL.usual),
});

export const POST = agentRoute(async (request, token) => {
  const { interval } = readQuery(request, Query);
  const upload = await readUpload(request, HOST_REPORT_LIMIT);
  return found(
    await engine().agents.receive(upload, token, interval),
    `cluster named "${token.cluster}"`,
    201,
  );
});
