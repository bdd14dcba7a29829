import { z } from 'zod';
import { OPERATIONS, type Operation } from './operations';
import { PROOF_HEADER } from '@/lib/agent/settings';
import manifest from '@/package.json';

const schemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input' });

const TEXT = { type: 'string' };
const FILES = { type: 'array', items: { type: 'string', contentMediaType: 'application/octet-stream' } };

const BODIES = {
  upload: {
    'text/plain': { schema: TEXT },
    'multipart/form-data': { schema: { type: 'object', properties: { file: FILES, host: TEXT } } },
  },
  file: { 'application/json': {} },
  login: {
    'application/x-www-form-urlencoded': {
      schema: { type: 'object', properties: { token: TEXT, next: TEXT } },
    },
  },
};

const REFUSAL = {
  description: 'A refusal, with its cause.',
  content: {
    'application/json': {
      schema: schemaOf(z.object({ error: z.object({ code: z.string(), message: z.string() }) })),
    },
  },
};

function parametersOf(path: string, { query, body, proof }: Operation) {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  const ofUpload = body === 'upload' ? { host: TEXT } : {};
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: TEXT,
    })),
    ...Object.entries<unknown>({ ...properties, ...ofUpload }).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
    ...(proof ? [{ name: PROOF_HEADER, in: 'header', required: true, schema: TEXT }] : []),
  ];
}

function describe(method: string, path: string, operation: Operation) {
  const { summary, status = method === 'DELETE' ? 204 : 200, body, type = 'application/json' } = operation;
  const content =
    typeof body === 'string' ? BODIES[body] : body && { 'application/json': { schema: schemaOf(body) } };
  const answer = {
    description: 'Done.',
    content: status === 200 || status === 201 ? { [type]: {} } : undefined,
  };
  return {
    summary,
    parameters: parametersOf(path, operation),
    requestBody: content && { content, required: typeof body === 'string' || !body?.safeParse({}).success },
    responses: { [status]: answer, default: { $ref: '#/components/responses/refusal' } },
    security: path === '/session' ? [] : undefined,
  };
}

export function openApiDocument() {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [route, operation] of Object.entries(OPERATIONS)) {
    const [method = '', path = ''] = route.split(' ');
    (paths[path] ??= {})[method.toLowerCase()] = describe(method, path, operation);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Plumbline', version: manifest.version },
    servers: [{ url: '/api/v1' }],
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { refusal: REFUSAL },
    },
    paths,
  };
}
