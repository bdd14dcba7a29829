import { z } from 'zod';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { notFound, route } from '@/app/_server/route';
import { EXPORT_FORMATS } from '@/lib/server/export-formats';

// Strict, so that a misspelt "pseudonyms" cannot hand out real names.
const Query = z.strictObject({
  format: z.enum(['snapshot', 'markdown', 'csv', 'html', 'report']).default('snapshot'),
  pseudonyms: z.stringbool().default(false),
  node: z.string().optional(),
  finding: z.string().optional(),
});

export const GET = route<{ id: string }>(async (request, { id }) => {
  const { format, pseudonyms, ...selection } = readQuery(request, Query);
  const file = await engine().sharing.export(id, format, { pseudonyms, selection });
  if (!file) throw notFound(`snapshot "${id}"`);
  const headers = {
    'Content-Type': EXPORT_FORMATS[format].type,
    'Content-Disposition': `attachment; filename="${file.name}"`,
    'Cache-Control': 'no-store',
  };
  return new Response(Buffer.from(file.content), { headers });
});
