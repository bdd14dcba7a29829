'use client';

import { parseAsString, useQueryStates } from 'nuqs';

export const ENDS = { from: parseAsString.withDefault(''), to: parseAsString.withDefault('') };

export const useEnds = () => useQueryStates(ENDS, { history: 'push' });
