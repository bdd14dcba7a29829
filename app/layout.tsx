import clsx from 'clsx';
import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Providers } from '@/components/api/providers';
import './globals.css';

export const metadata: Metadata = { title: { default: 'Plumbline', template: '%s · Plumbline' } };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" className={clsx(GeistSans.variable, GeistMono.variable)}>
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
