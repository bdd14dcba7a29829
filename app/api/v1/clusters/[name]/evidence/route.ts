import { engine } from '@/app/_server/engine';
import { found, hostRoute, Refusal, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';
import { HOST_REPORT_LIMIT } from '@/lib/parse/upload-rules';

export const GET = route<{ name: string }>(async (_request, { name }) => {
  const evidence = await engine().addedEvidence(name);
  return found(evidence && { evidence }, `cluster named "${name}"`);
});

export const POST = hostRoute<{ name: string }>(async (request, { name }, token) => {
  if (token && token.cluster !== name)
    throw new Refusal(403, 'forbidden', 'This upload token is for another cluster.');
  const upload = await readUpload(request, token && HOST_REPORT_LIMIT);
  return found(await engine().addEvidence(name, upload, token), `cluster named "${name}"`, 201);
});
