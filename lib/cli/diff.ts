import { Option, type Command } from 'commander';
import { printableJson } from '@/lib/report/printable';
import type { Report } from '@/lib/report/report';

const EXIT = { same: 0, different: 1 };

async function reportIn(file: string): Promise<Report> {
  const [{ readNamedFile }, { readExport }] = await Promise.all([
    import('@/lib/sources/local-file'),
    import('@/lib/report/export-file'),
  ]);
  const bytes = await readNamedFile('snapshot file', file);
  try {
    return readExport(bytes).report;
  } catch (error) {
    throw new Error(`${file}: ${error instanceof Error ? error.message : String(error)}`);
  }
}

async function diff(before: string, after: string, { format }: { format: 'text' | 'json' }): Promise<void> {
  const [{ diffReports }, { renderDiff }] = await Promise.all([
    import('@/lib/report/diff'),
    import('@/lib/report/diff-text'),
  ]);
  const changes = diffReports(await reportIn(before), await reportIn(after));
  process.exitCode = changes.length > 0 ? EXIT.different : EXIT.same;
  process.stdout.write(format === 'json' ? printableJson({ format: 1, changes }) : renderDiff(changes));
}

export function addDiffCommand(program: Command): void {
  program
    .command('diff')
    .description('say what changed between two exported snapshots; exits with 1 if anything did')
    .argument('<before>', 'the earlier snapshot file')
    .argument('<after>', 'the later one')
    .addOption(
      new Option('--format <format>', 'how to print the changes').choices(['text', 'json']).default('text'),
    )
    .action(diff);
}
