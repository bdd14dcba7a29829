import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { missingMigration } from './schema-diff';

const MIGRATIONS = 'prisma/migrations';

const name = process.argv[2] ?? '';
if (!/^[a-z0-9_]+$/.test(name)) {
  console.error('Usage: npm run migration -- NAME, where NAME is like add_shares');
  process.exit(2);
}

const sql = await missingMigration(readFileSync('prisma/schema.prisma', 'utf8'), MIGRATIONS);
if (sql === null) {
  console.log('The migrations already match prisma/schema.prisma.');
} else {
  const number = String(readdirSync(MIGRATIONS).length + 1).padStart(4, '0');
  const file = path.join(MIGRATIONS, `${number}_${name}`, 'migration.sql');
  mkdirSync(path.dirname(file));
  writeFileSync(file, `${sql.trimEnd()}\n`);
  console.log(`Wrote ${file}. Read it before you commit it.`);
}
