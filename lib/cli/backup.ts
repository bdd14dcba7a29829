import path from 'node:path';
import type { Command } from 'commander';

async function backup(file: string, { dataDir }: { dataDir?: string }): Promise<void> {
  const [{ backUp }, { databaseIn, dataDirOf }, { causeOf }] = await Promise.all([
    import('@/lib/store/backup'),
    import('@/lib/server/data-dir'),
    import('@/lib/server/errors'),
  ]);
  const target = path.resolve(file);
  try {
    backUp(databaseIn(dataDirOf(dataDir)), target);
  } catch (error) {
    throw new Error(`No backup was written to ${target}: ${causeOf(error)}.`);
  }
  console.log(
    `Wrote ${target}. To restore it, start with an empty data folder that holds it as plumbline.db.`,
  );
}

export function addBackupCommand(program: Command): void {
  program
    .command('backup')
    .description('copy the database to a new file, also while the dashboard runs')
    .argument('<file>', 'where the copy goes')
    .option('--data-dir <folder>', "the dashboard's data folder (default: the user's data folder)")
    .action(backup);
}
