import { logIn } from '@/app/_server/login';
import { publicRoute } from '@/app/_server/route';

export const GET = publicRoute((request) => {
  const query = new URL(request.url).searchParams;
  return logIn(query.get('token') ?? '', query.get('next') ?? '/');
});
