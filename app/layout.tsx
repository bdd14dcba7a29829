import clsx from 'clsx';
import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import { connection } from 'next/server';
import type { ReactNode } from 'react';
import { sessionUser } from '@/app/_server/login';
import { Providers } from '@/components/api/providers';
import { serverHandle } from '@/lib/server/handle';
import './globals.css';

export const metadata: Metadata = {
  title: { default: 'Plumbline', template: '%s · Plumbline' },
  icons: { icon: { url: '/icon.svg', type: 'image/svg+xml', sizes: 'any' } },
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  // A page that was rendered at build time would lack this response's nonce.
  await connection();
  const user = await sessionUser();
  // It may hold a path of this machine, which a shared link should not tell.
  const ownCommand = user?.role === 'operator' ? serverHandle().ownCommand : 'plumbline';
  return (
    <html lang="en" className={clsx(GeistSans.variable, GeistMono.variable)}>
      <body>
        <Providers isViewer={user?.role === 'viewer'} ownCommand={ownCommand}>
          {children}
        </Providers>
      </body>
    </html>
  );
}
