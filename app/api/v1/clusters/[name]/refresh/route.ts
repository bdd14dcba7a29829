import { engine } from '@/app/_server/engine';
import { liveReport } from '@/app/_server/live-report';
import { route } from '@/app/_server/route';

export const POST = route<{ name: string }>(async (request, { name }) =>
  liveReport(request, name, await engine().refresh(name)),
);
