import { openApiDocument } from '@/app/_server/openapi';
import { json, route } from '@/app/_server/route';

export const GET = route(() => json(openApiDocument()));
