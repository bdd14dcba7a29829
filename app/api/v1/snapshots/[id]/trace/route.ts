import { route } from '@/app/_server/route';
import { answerTrace } from '@/app/_server/trace';

export const GET = route<{ id: string }>((request, { id }) =>
  answerTrace(request, { kind: 'snapshot', name: id }),
);
