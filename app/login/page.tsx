import type { LoginFailure } from '@/app/_server/login';
import { Wordmark } from '@/components/shell/frame';
import { Button, buttonStyle } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { urlOf } from '@/lib/net/site';
import { serverHandle } from '@/lib/server/handle';

export const metadata = { title: 'Log in' };

const FAILURES = new Map<unknown, string>([
  ['too-many', 'Too many wrong tokens came from your address. Try again in a minute.'],
  ['provider', 'The login through your team’s provider failed. The server’s log says why.'],
  ['no-role', 'None of your groups may use this dashboard. Ask whoever runs it to add one.'],
  ['expired', 'That login took too long, or began at another address than this one. Try again.'],
] satisfies [LoginFailure, string][]);

interface Props {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export default async function Login({ searchParams }: Props) {
  const { error, next } = await searchParams;
  const { teamLogin, site } = serverHandle();
  const onward = new URLSearchParams(typeof next === 'string' ? { next } : {});
  return (
    <main className="grid min-h-dvh place-items-center bg-ground p-5">
      <form
        method="post"
        action="/api/v1/session"
        className="w-full max-w-sm space-y-4 rounded-xl border bg-surface p-6"
      >
        <h1>
          <Wordmark />
        </h1>
        {error && <Notice tone="error">{FAILURES.get(error) ?? 'That is not this server’s token.'}</Notice>}
        {teamLogin && (
          // It leads to another site, so Next must not fetch it ahead.
          <a
            href={`${urlOf(site)}/login/oidc?${onward}`}
            className={`${buttonStyle(true)} w-full justify-center`}
          >
            Log in with your team’s account
          </a>
        )}
        <p className="text-muted">
          {teamLogin ? 'Or open' : 'Open'} the link that Plumbline printed when it started, or paste its token
          here. If <code>PLUMBLINE_TOKEN</code> is set, that is the token.
        </p>
        {typeof next === 'string' && <input type="hidden" name="next" value={next} />}
        <label className="block space-y-1 font-medium">
          <span className="block">Token</span>
          <input
            type="password"
            name="token"
            required
            autoFocus
            autoComplete="current-password"
            className="h-9 w-full rounded-lg border border-edge px-2.5 font-mono"
          />
        </label>
        <Button primary={!teamLogin} type="submit" className="w-full justify-center">
          Log in
        </Button>
      </form>
    </main>
  );
}
