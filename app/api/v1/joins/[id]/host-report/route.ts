import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';
import { HOST_REPORT_LIMIT } from '@/lib/parse/upload-rules';

export const POST = route<{ id: string }>(async (request, { id }) =>
  found(
    await engine().joins.add(id, 'host-report', await readUpload(request, HOST_REPORT_LIMIT)),
    'such join',
  ),
);
