import { describe, expect, it } from 'vitest';
import type { Finding } from '@/lib/checks/finding';
import { renderMarkdown } from '@/lib/report/markdown';
import { printableJson } from '@/lib/report/printable';
import type { Report } from '@/lib/report/report';
import { renderText } from '@/lib/report/text';
import { diagnose } from '@/tests/support/diagnose';

const finding = (title: string, more: Partial<Finding> = {}): Finding => ({
  id: title,
  check: 'some-check',
  severity: 'error',
  nodes: ['worker-1'],
  causedBy: null,
  title,
  effect: 'The effect.',
  certainty: 'certain',
  compared: [],
  evidence: [],
  fix: { steps: [] },
  links: [],
  ...more,
});

/** A report with this text wherever evidence can put text. */
function reportQuoting(text: string): Report {
  const report = diagnose(() => {});
  const step = { text, command: text, on: text };
  const evidence = [{ subject: text, text, origin: { source: 'a', locator: text, time: null } }];
  report.nodes[0].name = report.verdict.text = report.cluster.name = text;
  report.sources[0] = {
    ...report.sources[0],
    label: text,
    problems: [{ code: 'malformed', message: text, hint: text }],
  };
  report.findings = [
    finding(text, {
      effect: text,
      nodes: [text],
      compared: [{ label: text, value: text }],
      evidence,
      fix: { steps: [step] },
    }),
  ];
  return report;
}

describe.each([renderText, renderMarkdown])('%o', (render) => {
  it('gives the verdict, the failed source, each cause with its symptoms, the machines and the checks', () => {
    const report = diagnose(() => {});
    const problems = [{ code: 'refused' as const, message: 'It refused.', hint: 'Start it.', subject: 'e1' }];
    report.sources.push({ id: 'etcd', kind: 'etcd', label: 'etcd', state: 'failed', readAt: null, problems });
    report.findings = [
      finding('Cause', {
        compared: [{ label: 'MAC', value: 'Seen' }],
        fix: { steps: [{ text: 'Step', command: 'ip link' }] },
      }),
      finding('Symptom', { causedBy: 'Cause' }),
      finding('Deeper', { causedBy: 'Symptom' }),
      finding('Other', { severity: 'warning' }),
    ];
    const parts = [
      report.verdict.text,
      'etcd could not be read',
      'e1: It refused',
      'Start it',
      'Cause',
      'Seen',
      'Step',
      'ip link',
    ];
    const later = ['- Symptom', '- Deeper', 'Other', 'worker-5', 'checks passed'];
    expect(render(report)).toMatch(new RegExp([...parts, ...later].join('.*'), 's'));
  });

  it('keeps a machine with a finding in the shortened table of a large cluster', () => {
    const report = diagnose(() => {}, { workers: 97 });
    report.nodes[99].badge = { severity: 'error', count: 1 };
    expect(render(report)).toMatch(/worker-97 .* error.*And 50 more machines/s);
  });
});

it.each([renderText, renderMarkdown, printableJson])(
  '%o passes no control character to a terminal',
  (render) => {
    const output = render(reportQuoting('a\x1b[2J\x9b\r\u202eb'));
    expect(output).toContain('u009b');
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  },
);

it('keeps evidence from becoming Markdown', () => {
  const output = renderMarkdown(reportQuoting('- [x](https://a.example) <img> | @me\n```\n# Heading'));
  const outsideCode = output.replace(/^````\w+\n.*?\n````$/gms, '');
  expect(outsideCode).toContain('\\- \\[x\\](https\\://a.example) \\<img\\> \\| \\@me \\`\\`\\` \\# Heading');
  expect(outsideCode).not.toMatch(/\[x]|<img>|^# Heading|``` #/m);
});
