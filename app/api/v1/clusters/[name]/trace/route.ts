import { route } from '@/app/_server/route';
import { answerTrace } from '@/app/_server/trace';

export const GET = route<{ name: string }>((request, { name }) =>
  answerTrace(request, { kind: 'cluster', name }),
);
