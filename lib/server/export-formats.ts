/** The file's ending and media type for each `format` of an export. */
export const EXPORT_FORMATS = {
  snapshot: { ending: 'snapshot.json', type: 'application/json' },
  markdown: { ending: 'md', type: 'text/markdown; charset=utf-8' },
  csv: { ending: 'csv', type: 'text/csv; charset=utf-8' },
  html: { ending: 'html', type: 'text/html; charset=utf-8' },
  report: { ending: 'report.json', type: 'application/json' },
} as const;

export type ExportFormat = keyof typeof EXPORT_FORMATS;

const LONGEST_TITLE = 60;

/** Letters, digits and dashes alone, so that it is safe in a header, a shell and every file system. */
export function exportName(title: string | null, createdAt: string, format: ExportFormat): string {
  const words = `plumbline ${title?.slice(0, LONGEST_TITLE) ?? ''} ${createdAt.slice(0, 19).replaceAll(':', '')}`;
  return `${words.match(/[A-Za-z\d]+/g)?.join('-')}.${EXPORT_FORMATS[format].ending}`;
}
