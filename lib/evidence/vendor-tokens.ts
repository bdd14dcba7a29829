import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export type Span = [from: number, to: number];

/** As much of secretlint's interface as its rules for text use. Its own runner is asynchronous. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => void; report(found: { range: Span }): void },
    options: object,
  ): { file(source: { content: string }): void };
}

/** These read files or comments, or would take a setting's name or a URL's host with the secret. mask.ts covers them. */
const LEFT_OUT = /-(?:aws|gcp|basicauth|privatekey|database-connection-string|filter-comments)$/;
const RULES = (rules as Rule[]).filter(({ meta }) => !LEFT_OUT.test(meta.id));

/** Where a text holds the API keys of GitHub, Slack, npm and other services, by secretlint's rules. */
export function vendorTokensIn(content: string): Span[] {
  const spans: Span[] = [];
  const context = {
    createTranslator: () => () => {},
    report: ({ range }: { range: Span }) => void spans.push(range),
  };
  for (const rule of RULES) rule.create(context, {}).file({ content });
  return spans;
}
