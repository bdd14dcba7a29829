import { liveReport } from '@/app/_server/live-report';
import { route } from '@/app/_server/route';
import { serverHandle } from '@/lib/server/handle';

export const GET = route<{ name: string }>(async (request, { name }) =>
  liveReport(request, name, await serverHandle().reports.of(name)),
);
