import { route } from '@/app/_server/route';
import { answerEnds } from '@/app/_server/trace';

export const GET = route<{ name: string }>((request, { name }) =>
  answerEnds(request, { kind: 'cluster', name }),
);
