import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import { migrate } from '@/lib/store/migrate';

// `prisma migrate` downloads a native engine. This is the same engine as WebAssembly, from npm.
const ENGINE = path.resolve('node_modules/@prisma/schema-engine-wasm');

interface Bindings extends WebAssembly.ModuleImports {
  SchemaEngine: typeof SchemaEngine;
  __wbg_set_wasm(exports: WebAssembly.Exports): void;
}

async function loadEngine(): Promise<typeof SchemaEngine> {
  const bindings: Bindings = await import(path.join(ENGINE, 'schema_engine_bg.js'));
  const wasm = readFileSync(path.join(ENGINE, 'schema_engine_bg.wasm'));
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

const loadedEngine = loadEngine();

/** The SQL that takes a fully migrated database to `schema`; null when they agree. */
export async function missingMigration(schema: string, migrations: string): Promise<string | null> {
  const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-schema-'));
  try {
    const database = path.join(folder, 'migrated.db');
    migrate(database, migrations);
    const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaLibSql({ url: `file:${database}` }));
    const engine = await (
      await loadedEngine
    ).new({ datamodels: [['schema.prisma', schema]] }, () => {}, adapter);
    const files = [{ path: 'schema.prisma', content: schema }];
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? null : stdout;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
