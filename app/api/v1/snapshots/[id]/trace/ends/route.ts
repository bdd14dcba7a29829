import { route } from '@/app/_server/route';
import { answerEnds } from '@/app/_server/trace';

export const GET = route<{ id: string }>((request, { id }) =>
  answerEnds(request, { kind: 'snapshot', name: id }),
);
