import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { notFound, route } from '@/app/_server/route';
import { ExportQuery } from '@/app/_server/schemas';
import { EXPORT_FORMATS } from '@/lib/server/export-formats';

export const GET = route<{ id: string }>(async (request, { id }) => {
  const { format, pseudonyms, ...selection } = readQuery(request, ExportQuery);
  const file = await engine().sharing.export(id, format, { pseudonyms, selection });
  if (!file) throw notFound(`snapshot "${id}"`);
  const headers = {
    'Content-Type': EXPORT_FORMATS[format].type,
    'Content-Disposition': `attachment; filename="${file.name}"`,
    'Cache-Control': 'no-store',
  };
  return new Response(Buffer.from(file.content), { headers });
});
