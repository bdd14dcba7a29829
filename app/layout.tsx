import clsx from 'clsx';
import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import { connection } from 'next/server';
import type { ReactNode } from 'react';
import { sessionUser } from '@/app/_server/login';
import { Providers } from '@/components/api/providers';
import './globals.css';

export const metadata: Metadata = { title: { default: 'Plumbline', template: '%s · Plumbline' } };

export default async function RootLayout({ children }: { children: ReactNode }) {
  // A page that was rendered at build time would lack this response's nonce.
  await connection();
  const user = await sessionUser();
  return (
    <html lang="en" className={clsx(GeistSans.variable, GeistMono.variable)}>
      <body>
        <Providers isViewer={user?.role === 'viewer'}>{children}</Providers>
      </body>
    </html>
  );
}
