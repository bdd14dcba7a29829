export interface Version {
  major: number;
  minor: number;
  patch: number;
}

/** Reads the release from "v1.27.6+k3s1", "v1.29.3-eks-adc7111" or an image tag. */
export function parseVersion(text: string | null | undefined): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(text ?? '');
  return match
    ? { major: Number(match[1]), minor: Number(match[2]), patch: Number(match[3] ?? 0) }
    : undefined;
}

/** Undefined when the version is not known. */
export function isAtLeast(text: string | null | undefined, release: string): boolean | undefined {
  const [a, b] = [parseVersion(text), parseVersion(release)];
  return a && b && (a.major - b.major || a.minor - b.minor || a.patch - b.patch) >= 0;
}
