import { Wordmark } from '@/components/shell/frame';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

export const metadata = { title: 'Log in' };

interface Props {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export default async function Login({ searchParams }: Props) {
  const { error, next } = await searchParams;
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
        <p className="text-muted">
          Open the link that Plumbline printed when it started, or paste its token here. If{' '}
          <code>PLUMBLINE_TOKEN</code> is set, that is the token.
        </p>
        {error && <Notice tone="error">That is not this server’s token.</Notice>}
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
        <Button primary type="submit" className="w-full justify-center">
          Log in
        </Button>
      </form>
    </main>
  );
}
