import cytoscape, { type Core, type ElementDefinition, type EventObject, type Singular } from 'cytoscape';
import type { Rect, Size } from './grid';
import type { Scene } from './layout';
import { stylesheet } from './stylesheet';
import { centredOn, fitted, isInView } from './viewport';
import type { Select } from '@/components/report/view-state';

/** Below this zoom a tile's name is too small to read. */
const FAR = 0.55;

function selectTapped({ target, originalEvent }: EventObject, select: Select): void {
  // A badge overhangs the shape that the canvas knows.
  const face = originalEvent.target instanceof Element && originalEvent.target.closest('[data-machine]');
  const { machine, from, to } = (target as Singular).data() as Partial<Record<string, string>>;
  const name = (face && face.getAttribute('data-machine')) || machine;
  if (name) select.node(name);
  else if (from && to) select.link(from, to);
  else select.nothing();
}

/**
 * Cytoscape draws shapes and links, and owns panning, zooming and clicks. Text is HTML in `layer`, which
 * moves with it: that keeps the text sharp, and within reach of the keyboard and of screen readers.
 */
export class MapCanvas {
  readonly layer = document.createElement('div');
  readonly #container: HTMLElement;
  readonly #cy: Core;
  readonly #resizes = new ResizeObserver(() => this.#keepFitted());
  readonly #colourScheme = matchMedia('(prefers-color-scheme: dark)');
  #scene: Scene | undefined;
  #movedByUser = false;

  constructor(container: HTMLElement) {
    this.#container = container;
    this.#cy = cytoscape({
      container,
      minZoom: 0.02,
      maxZoom: 2.5,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.layer.className = 'absolute top-0 left-0 z-10 origin-top-left';
    container.append(this.layer);

    this.#cy.on('viewport', () => this.#moveLayer());
    this.#cy.on('dragpan scrollzoom pinchzoom', () => (this.#movedByUser = true));
    this.#cy.on('mouseover mouseout', '.link, .bundle', ({ target, type }: cytoscape.EventObjectEdge) => {
      target.toggleClass('hovered', type === 'mouseover');
      container.style.cursor = type === 'mouseover' ? 'pointer' : '';
    });
    // Cytoscape remembers where the map lies on the page, and would misplace a tap after it has moved.
    container.onpointerenter = container.onpointerdown = () => void this.#cy.resize();
    this.#resizes.observe(container);
    this.#colourScheme.addEventListener('change', this.restyle);
  }

  /** Returns the function that stops it. */
  onTap(select: Select): () => void {
    this.#cy.on('tap', (event) => selectTapped(event, select));
    return () => this.#cy.off('tap');
  }

  draw(scene: Scene, elements: ElementDefinition[]): void {
    const rescaled = scene.scale !== this.#scene?.scale;
    this.#scene = scene;
    if (rescaled) this.restyle();
    // Cytoscape keeps and changes the objects that it is given.
    this.#cy.json({ elements: structuredClone(elements) });
    this.#keepFitted();
  }

  readonly restyle = (): void => {
    this.#cy.style(stylesheet(this.#container, this.#scene?.scale ?? 1));
  };

  fit(): void {
    this.#movedByUser = false;
    this.#keepFitted();
  }

  zoomBy(factor: number): void {
    const { width, height } = this.#window();
    this.#movedByUser = true;
    this.#cy.zoom({ level: this.#cy.zoom() * factor, renderedPosition: { x: width / 2, y: height / 2 } });
  }

  /** Pans to something that lies outside the window. */
  reveal(rect: Rect): void {
    const zoom = this.#cy.zoom();
    if (isInView(rect, this.#window(), { zoom, pan: this.#cy.pan() })) return;
    this.#cy.viewport(centredOn(rect, this.#window(), zoom));
  }

  destroy(): void {
    this.#resizes.disconnect();
    this.#colourScheme.removeEventListener('change', this.restyle);
    this.#cy.destroy();
  }

  #window(): Size {
    return { width: this.#container.clientWidth, height: this.#container.clientHeight };
  }

  #keepFitted(): void {
    if (this.#scene && !this.#movedByUser) this.#cy.viewport(fitted(this.#scene.bounds, this.#window()));
  }

  #moveLayer(): void {
    const { x, y } = this.#cy.pan();
    const zoom = this.#cy.zoom();
    this.layer.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    this.layer.dataset.far = String(zoom < FAR);
  }
}
