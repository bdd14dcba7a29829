import type { Command } from 'commander';

export function addCollectorCommand(program: Command): void {
  program
    .command('collector')
    .description("print the script that reports a host's settings")
    .action(async () => {
      const { COLLECTOR_SCRIPT } = await import('@/lib/collector/script');
      process.stdout.write(COLLECTOR_SCRIPT);
    });
}
