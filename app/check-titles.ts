import { CHECKS } from '@/lib/checks/catalogue';

/** All that the browser needs of the catalogue, which keeps the checks' code out of its bundle. */
export const CHECK_TITLES = CHECKS.map(({ id, title }) => ({ id, title }));
