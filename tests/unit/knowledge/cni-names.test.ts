import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { CNIS, isPartOf } from '@/lib/knowledge/cnis';

const IDS = new Set(CNIS.map(({ id }) => id));

/** A CNI's own files have its name, or that of its part or whole, in their path. */
const isOwn = (file: string, id: string) =>
  CNIS.some((cni) => file.includes(cni.id) && (isPartOf(id, cni.id) || isPartOf(cni.id, id)));

/** The same words also name address managers, and fields of a Node. */
function isAboutCni(literal: ts.Node): boolean {
  const { parent } = literal;
  if (ts.isBinaryExpression(parent)) return !/ipam$/.test(parent.left.getText());
  if (ts.isCaseClause(parent)) return !/ipam$/.test(parent.parent.parent.expression.getText());
  if (ts.isCallExpression(parent)) return parent.expression.getText() !== 'originOf';
  return ts.isArrayLiteralExpression(parent) || ts.isConditionalExpression(parent);
}

function branchesIn(file: string, text: string): string[] {
  const found: string[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isStringLiteral(node) && IDS.has(node.text) && !isOwn(file, node.text) && isAboutCni(node))
      found.push(`${file}: ${node.parent.getText().slice(0, 80)}`);
    ts.forEachChild(node, visit);
  };
  if ([...IDS].some((id) => text.includes(`'${id}'`)))
    visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  return found;
}

it.each([
  `cni === 'weave'`,
  `['flannel'].includes(cni)`,
  `switch (cni) { case 'calico': }`,
  `isPartOf('calico', cni)`,
])('sees the branch in %s', (code) => expect(branchesIn('lib/trace/hops.ts', code)).toHaveLength(1));

it("branches on a CNI's name only in its profile and its own files", () => {
  const files = readdirSync('lib', { recursive: true, encoding: 'utf8' })
    .map((file) => `lib/${file}`)
    .filter((file) => file.endsWith('.ts') && !file.startsWith('lib/knowledge/'));
  expect(files.flatMap((file) => branchesIn(file, readFileSync(file, 'utf8')))).toEqual([]);
});
