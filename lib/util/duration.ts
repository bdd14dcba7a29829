const SECONDS: Partial<Record<string, number>> = { d: 86400, h: 3600, m: 60, min: 60, s: 1, '': 1 };

/** A span as Go or systemd print it: "1m2.5s", "-3min 2s", or plain seconds. Smaller units count as nothing. */
export function secondsIn(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)([a-zµ]*)/g)];
  const seconds = parts.reduce(
    (total, [, amount, unit = '']) => total + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );
  return text.startsWith('-') ? -seconds : seconds;
}
