import type { Field } from './description';

export interface DescribedContainer {
  name: string;
  image?: string;
  command: string[];
  args: string[];
  env: { name: string; value: string }[];
}

const CONTAINER_NAME = /^([a-z\d][a-z\d-]*):$/;
const VARIABLE = /^([A-Z][A-Z\d_]*):\s*(.*)$/;
/** In place of a value that comes from elsewhere. */
const REFERENCE = /^(<set to|\(v1:)/;

/** The main containers of a described pod or pod template, as the API gives them. */
export function containersOf(fields: Field[]): DescribedContainer[] {
  const start = fields.findIndex(({ heading }) => heading === 'Containers');
  const containers: DescribedContainer[] = [];
  let inEnvironment = false;
  for (const { heading, isHeading, value, line } of start < 0 ? [] : fields.slice(start + 1)) {
    if (/^(Conditions|Volumes)$/.test(heading)) break;
    const name = isHeading ? undefined : CONTAINER_NAME.exec(value)?.[1];
    const container = containers.at(-1);
    // A variable such as IP looks like a heading.
    const [, variable, setting = ''] = (inEnvironment && VARIABLE.exec(line.text.trim())) || [];
    if (isHeading && !variable) inEnvironment = heading === 'Environment';
    if (name) containers.push({ name, command: [], args: [], env: [] });
    else if (!container) continue;
    else if (variable && !REFERENCE.test(setting)) container.env.push({ name: variable, value: setting });
    else if (isHeading && heading === 'Image') container.image = value;
    else if (!isHeading && heading === 'Command') container.command.push(value);
    else if (!isHeading && heading === 'Args') container.args.push(value);
  }
  return containers;
}
