/** Holds what is read of an object to its type in @kubernetes/client-node, so that a misspelt field does not compile. */
import type { z } from 'zod';

/** The fields of `Read`, at any depth, that `Api` lacks. Values are not compared, as pasted YAML is looser than the API. */
type Strays<Read, Api, Name = never> = unknown extends Api
  ? never
  : Read extends readonly (infer Item)[]
    ? Api extends readonly (infer ApiItem)[]
      ? Strays<Item, ApiItem, Name>
      : Name
    : Read extends object
      ? string extends keyof Read
        ? never
        : {
            [K in keyof Read]-?: K extends keyof Api ? Strays<Read[K], NonNullable<Api[K]>, K> : K;
          }[keyof Read]
      : never;

/** `Value` under a path with dots. */
export type At<Path extends string, Value> = Path extends `${infer Top}.${infer Below}`
  ? Record<Top, At<Below, Value>>
  : Record<Path, Value>;

/** Asks nothing more of a schema whose fields `Api` has. Otherwise the compiler's error names the stray one. */
export type FieldsOf<Api, Read> = [Strays<Read, Api>] extends [never]
  ? unknown
  : { notInTheApi: Strays<Read, Api> };

/** For a schema of a whole object: `schemaOf<V1Node>()(z.object(…))`. */
export const schemaOf =
  <Api>() =>
  <T, In>(schema: z.ZodType<T, In> & FieldsOf<Api, In>): z.ZodType<T, In> =>
    schema;
