import { agentRoute } from '@/app/_server/agent-route';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { found } from '@/app/_server/route';
import { AgentReportQuery } from '@/app/_server/schemas';
import { readUpload } from '@/app/_server/upload';
import { HOST_REPORT_LIMIT } from '@/lib/parse/upload-rules';

export const POST = agentRoute(async (request, agent) => {
  const { interval } = readQuery(request, AgentReportQuery);
  const upload = await readUpload(request, HOST_REPORT_LIMIT);
  return found(
    await engine().agents.receive(upload, agent, interval),
    `cluster named "${agent.token.cluster}"`,
    201,
  );
});
