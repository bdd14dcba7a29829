import type { StylesheetJson } from 'cytoscape';

export type Colours = (name: string) => string;

/** A canvas cannot use CSS variables, so it is given the colours in force on `element`. */
export function coloursOf(element: Element): Colours {
  const computed = getComputedStyle(element);
  return (name) => computed.getPropertyValue(`--color-${name}`).trim();
}

export function stylesheet(element: Element, scale: number): StylesheetJson {
  const colour = coloursOf(element);
  const halo = (name: string) => ({ 'outline-color': colour(name), 'outline-width': 4 * scale });
  const badged = (severity: string): StylesheetJson => [
    { selector: `node.${severity}`, style: { 'border-color': colour(severity), 'border-width': 2 * scale } },
    { selector: `.tile.${severity}`, style: { 'background-color': colour(`${severity}-soft`) } },
    { selector: `.blamed.${severity}`, style: halo(severity) },
  ];
  const rules: Record<string, object> = {
    node: {
      shape: 'round-rectangle',
      width: 'data(width)',
      height: 'data(height)',
      'corner-radius': 10 * scale,
      'background-color': colour('surface'),
      'border-color': colour('edge'),
      'border-width': scale,
      'outline-opacity': 0.28,
      'overlay-opacity': 0,
      'z-index-compare': 'manual',
      'z-index': 5,
    },
    '.frame': {
      'background-color': colour('frame'),
      'border-color': colour('line'),
      'z-index': 0,
      events: 'no',
    },
    '.anchor': { 'background-opacity': 0, 'border-width': 0, events: 'no' },
    '.tile': { 'corner-radius': 6, 'border-width': Math.max(1, scale / 2) },
    '.absent': { 'border-style': 'dashed' },
    edge: {
      'curve-style': 'unbundled-bezier',
      'edge-distances': 'node-position',
      'control-point-weights': 'data(weights)',
      'control-point-distances': 'data(distances)',
      'source-endpoint': 'data(start)',
      'target-endpoint': 'data(end)',
      'line-color': colour('wire'),
      width: scale,
      'overlay-opacity': 0,
      'z-index-compare': 'manual',
      'z-index': 1,
    },
    '.api, .etcd': { events: 'no' },
    '.agrees': { 'line-opacity': 0.7 },
    '.measured': {
      'line-color': colour('ok'),
      width: 2 * scale,
      'source-arrow-shape': 'circle',
      'target-arrow-shape': 'circle',
      'source-arrow-color': colour('ok'),
      'target-arrow-color': colour('ok'),
      'arrow-scale': 0.6,
    },
    '.unknown': { 'line-style': 'dashed', 'line-dash-pattern': [2 * scale, 4 * scale], width: 1.4 * scale },
    '.healthy': { 'line-color': colour('ok'), width: 1.6 * scale },
    'edge.chosen': { 'line-color': colour('accent'), 'line-opacity': 1, width: 1.4 * scale, 'z-index': 2 },
    'edge.chosen.measured': { 'line-color': colour('ok'), width: 2.4 * scale },
    'edge.broken': {
      'line-color': colour('error'),
      'line-style': 'dashed',
      'line-dash-pattern': [6 * scale, 4 * scale],
      width: 1.8 * scale,
      'z-index': 3,
    },
    'edge.lost-onward': { 'mid-target-arrow-shape': 'triangle', 'mid-target-arrow-color': colour('error') },
    'edge.lost-back': { 'mid-source-arrow-shape': 'triangle', 'mid-source-arrow-color': colour('error') },
    'edge.lost-onward, edge.lost-back': { 'arrow-scale': 1.4 },
    'edge.alone, edge.hovered': { width: 3 * scale, 'z-index': 4 },
    'edge.faded': { 'line-opacity': 0.3 },
    'node.faded': { opacity: 0.35 },
  };
  return [
    ...Object.entries(rules).map(([selector, style]) => ({ selector, style })),
    ...badged('warning'),
    ...badged('error'),
    { selector: 'node.chosen', style: { ...halo('accent'), 'outline-opacity': 0.6 } },
  ];
}
