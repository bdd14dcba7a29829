import { found, route } from '@/app/_server/route';

const notFound = route((request) => found(null, `route ${new URL(request.url).pathname}`));

export { notFound as DELETE, notFound as GET, notFound as PATCH, notFound as POST, notFound as PUT };
