import { engine } from '@/app/_server/engine';
import { hostRoute, plainText } from '@/app/_server/route';

export const GET = hostRoute(async () => plainText(await engine().collectorScript()));
