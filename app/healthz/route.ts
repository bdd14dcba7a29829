import { json, publicRoute } from '@/app/_server/route';

export const GET = publicRoute(() => json({ status: 'ok' }));
