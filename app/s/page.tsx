import { notFound } from 'next/navigation';

/** A link that was cut short, or that runs on past its secret, is as dead as any other. */
export default function MalformedLink() {
  notFound();
}
