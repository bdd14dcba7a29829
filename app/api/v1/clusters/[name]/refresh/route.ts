import { engine } from '@/app/_server/engine';
import { liveReport } from '@/app/_server/live-report';
import { route } from '@/app/_server/route';

export const POST = route<{ name: string }>(
  async (request, { name }) => {
    await engine().refresh(name);
    return liveReport(request, name);
  },
  { changesNothing: true },
);
