import { engine } from '@/app/_server/engine';
import { hostRoute } from '@/app/_server/route';

const headers = { 'Content-Type': 'text/plain; charset=utf-8', 'Cache-Control': 'no-store' };

export const GET = hostRoute(async () => new Response(await engine().collectorScript(), { headers }));
