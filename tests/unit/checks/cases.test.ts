import { describe, expect, it } from 'vitest';
import { CASES, diagnoseFiles, mistakesIn, strayErrorsIn } from '@/tests/support/cases';

describe('a model-labelled case', () => {
  it.each(CASES)('$name gets its cause first, on the right nodes', async ({ files, expected }) => {
    const report = await diagnoseFiles(files);
    expect([...mistakesIn(report, expected), ...strayErrorsIn(report, expected)]).toEqual([]);
  });
});
