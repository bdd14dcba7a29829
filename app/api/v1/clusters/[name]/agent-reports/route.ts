import { agentRoute } from '@/app/_server/agent-route';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { found } from '@/app/_server/route';
import { AgentReportQuery } from '@/app/_server/schemas';
import { readHostReport } from '@/app/_server/upload';

export const POST = agentRoute(async (request, agent) => {
  const { interval } = readQuery(request, AgentReportQuery);
  const upload = await readHostReport(request);
  return found(
    await engine().agents.receive(upload, agent, interval),
    `cluster named "${agent.token.cluster}"`,
    201,
  );
});
