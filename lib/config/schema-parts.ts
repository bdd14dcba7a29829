import { z } from 'zod';
import { splitList } from './etcd-settings';
import { text } from '@/lib/parse/kubernetes/values';
import { list } from '@/lib/util/words';

/** Refuses a key that it does not know, so that a misspelt one is not silently ignored. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) => {
      const known = list(Object.keys(shape), Infinity);
      return issue.code === 'unrecognized_keys'
        ? `"${issue.keys[0]}" is not a setting. The settings here are ${known}`
        : `expected settings such as ${known}`;
    },
  });

export const name = text.pipe(z.string().trim().min(1, 'it is empty'));

export const oneOrMore = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === 'string' ? splitList(value) : value), z.array(item));
