import { liveReport } from '@/app/_server/live-report';
import { route } from '@/app/_server/route';

export const GET = route<{ name: string }>((request, { name }) => liveReport(request, name));
