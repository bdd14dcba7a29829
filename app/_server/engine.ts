import { serverHandle } from '@/lib/server/handle';

/** The worker thread's engine. Authorise the request first. */
export const engine = () => serverHandle().engine;
