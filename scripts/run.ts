import { spawnSync } from 'node:child_process';

const NO_TELEMETRY = { NEXT_TELEMETRY_DISABLED: '1', CHECKPOINT_DISABLE: '1' };

/** Runs a fixed command line on this terminal, and says whether it succeeded. */
export function succeeds(command: string, env: Record<string, string> = {}): boolean {
  const { status } = spawnSync(command, {
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, ...NO_TELEMETRY, ...env },
  });
  return status === 0;
}

export function runOrExit(command: string, env: Record<string, string> = {}): void {
  if (succeeds(command, env)) return;
  console.error(`\`${command}\` failed.`);
  process.exit(1);
}
