// The pane that draws the control-flow graph.

const MARGIN = 30;
/** Below this, the text of a block cannot be read. */
const LEGIBLE_SCALE = 0.7;
/** A graph with more blocks opens without those that never ran. */
const MANY_BLOCKS = 60;

/** From pale yellow for a block that ran once to orange for the hottest. */
export function heat(count, most) {
  if (!count) return undefined;
  const share = (Math.log(count + 1) / Math.log(most + 1)) ** 3;
  return `hsl(${52 - 36 * share} 100% ${92 - 27 * share}%)`;
}

function forwardPath(from, through, to) {
  let x = from.x;
  let y = from.y + BLOCK_HEIGHT;
  let path = `M${x} ${y}`;
  for (const node of [...through, to]) {
    const middle = (y + node.y) / 2;
    path += `C${x} ${middle} ${node.x} ${middle} ${node.x} ${node.y}`;
    x = node.x;
    y = node.y + BLOCK_HEIGHT;
    if (node !== to) path += `V${y}`;
  }
  return path;
}

/** Out of the bottom of the latch, up through the layers, and into the top of the header. */
function backPath(from, through, to) {
  const turn = 20;
  let x = through.at(-1).x;
  let y = from.y + BLOCK_HEIGHT;
  let path = `M${from.x} ${y}C${from.x} ${y + turn} ${x} ${y + turn} ${x} ${y}`;
  for (const node of through.toReversed()) {
    const bottom = node.y + BLOCK_HEIGHT;
    path += `C${x} ${(y + bottom) / 2} ${node.x} ${(y + bottom) / 2} ${node.x} ${bottom}V${node.y}`;
    x = node.x;
    y = node.y;
  }
  const end = to.x + Math.sign(x - to.x) * (BLOCK_WIDTH / 4);
  return `${path}C${x} ${y - turn} ${end} ${y - turn} ${end} ${y}`;
}

export class GraphPane {
  #blocks = [];
  #layout;
  #chosen;
  #onChoose;
  #shapes = new Map();
  #scale = 1;
  /** The point of the graph that lies in the middle of the pane. */
  #centre = { x: 0, y: 0 };

  #scene = svg('g');
  #canvas = svg('svg', { class: 'graph', role: 'img', 'aria-label': 'Control flow' });
  #onlyRun = html('input', { type: 'checkbox', change: () => this.#redraw() });
  #onlyRunLabel = html('label', {}, this.#onlyRun, 'only what ran');
  #loops = html('select', { 'aria-label': 'Loops', change: () => this.#goToLoop() });
  #caption = html('span', { class: 'note' });

  /** `onChoose` is called with a block. */
  constructor(onChoose) {
    this.#onChoose = onChoose;
    const size = { markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse' };
    const arrow = svg('marker', { id: 'arrow', refX: 7, refY: 4, orient: 'auto', ...size }, svg('path', { d: 'M0 0L8 4L0 8z' }));
    this.#canvas.append(arrow, this.#scene);
    const buttons = [
      button('+', 'Zoom in', () => this.#look(this.#centre, this.#scale * 1.5)),
      button('−', 'Zoom out', () => this.#look(this.#centre, this.#scale / 1.5)),
      button('all', 'Show the whole graph', () => this.#fit()),
      button('hottest', 'Go to the hottest block', () => this.#onChoose(this.hottest)),
    ];
    const header = html('header', {}, html('b', {}, 'Control flow'), ...buttons, this.#loops);
    const footer = html('footer', {}, this.#caption, this.#onlyRunLabel);
    this.element = html('section', { class: 'pane', id: 'flow' }, header, this.#canvas, footer);

    let last;
    const move = (first, event) => {
      const before = last?.first === first ? last.event : first;
      const x = this.#centre.x - (event.clientX - before.clientX) / this.#scale;
      const y = this.#centre.y - (event.clientY - before.clientY) / this.#scale;
      last = { first, event };
      this.#look({ x, y }, this.#scale);
    };
    onDrag(this.#canvas, { move });
    this.#canvas.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
    new ResizeObserver(() => this.#look(this.#centre, this.#scale)).observe(this.#canvas);
  }

  get hottest() {
    return [...this.#layout.nodes.keys()].reduce((best, block) => (block.count > best.count ? block : best));
  }

  /** The view stays where it is, unless the blocks are of another compilation than the last. */
  show(blocks, isNewCompilation) {
    this.#blocks = blocks;
    const hasRun = blocks[0]?.count > 0;
    this.#onlyRunLabel.hidden = !hasRun;
    if (isNewCompilation) this.#onlyRun.checked = hasRun && blocks.length > MANY_BLOCKS;
    this.#chosen = isNewCompilation ? undefined : blocks.find((block) => block.name === this.#chosen?.name);
    const headers = blocks.filter((block) => block.loops.includes(block));
    const option = (header) => {
      const count = header.count === undefined ? '' : ` ×${compact(header.count)}`;
      return html('option', { value: header.name }, `${'· '.repeat(header.loops.length - 1)}${header.name}${count}`);
    };
    const title = headers.length === 1 ? '1 loop' : `${headers.length} loops`;
    this.#loops.replaceChildren(html('option', { value: '' }, title), ...headers.map(option));
    this.#redraw();
  }

  /** Marks a block, and brings it into sight. */
  choose(block) {
    this.#shapes.get(this.#chosen)?.forEach((shape) => shape.classList.remove('chosen'));
    this.#chosen = block;
    if (!block) return;
    if (this.#isHidden(block)) {
      this.#onlyRun.checked = false;
      this.#redraw();
    }
    this.#shapes.get(block)?.forEach((shape) => shape.classList.add('chosen'));
    const node = this.#layout.nodes.get(block) ?? this.#layout.nodes.get(block.predecessors[0]);
    if (!node) return;
    const { width, height } = this.#canvas.getBoundingClientRect();
    const isAcross = (Math.abs(node.x - this.#centre.x) + BLOCK_WIDTH / 2) * this.#scale < width / 2;
    const isDown = (Math.abs(node.y - this.#centre.y) + BLOCK_HEIGHT) * this.#scale < height / 2;
    if (!isAcross || !isDown || this.#scale < LEGIBLE_SCALE) this.#look(node, Math.max(this.#scale, LEGIBLE_SCALE));
  }

  #isHidden(block) {
    // A block that only exits has no code, and so no count.
    return this.#onlyRun.checked && (block.count ?? block.successors.length) === 0;
  }

  #goToLoop() {
    const header = this.#blocks.find((block) => block.name === this.#loops.value);
    if (header) this.#onChoose(header);
  }

  #redraw() {
    this.#shapes = new Map();
    this.element.hidden = this.#blocks.length === 0;
    if (this.element.hidden) return this.#scene.replaceChildren();
    const { nodes, edges } = (this.#layout = layOut(this.#blocks, (block) => !this.#isHidden(block)));
    const most = this.hottest.count;
    for (const block of nodes.keys()) this.#shapes.set(block, []);
    const layer = (shapes) => {
      const group = svg('g');
      for (const shape of shapes) group.append(shape);
      return group;
    };
    const inLoops = [...nodes.values()].filter((node) => node.block.loops.length > 0);
    this.#scene.replaceChildren(
      layer(inLoops.toSorted((a, b) => a.block.loops.length - b.block.loops.length).map((node) => this.#halo(node))),
      layer(edges.map((edge) => this.#edge(edge, most))),
      layer([...nodes.values()].map((node) => this.#box(node, most))),
    );
    const counts = most === undefined ? 'Blocks are counted on the virtual clock only.' : 'Warmer blocks ran more often.';
    this.#caption.textContent = `${this.#blocks.length} blocks, ${nodes.size} drawn. ${counts} Loops are violet.`;
    this.#fit();
    if (this.#scale < LEGIBLE_SCALE) this.#look(nodes.get(this.#chosen) ?? nodes.get(this.hottest), LEGIBLE_SCALE);
    this.#shapes.get(this.#chosen)?.forEach((shape) => shape.classList.add('chosen'));
  }

  /** Those of neighbours touch, so a loop is one patch, and darker for each loop around it. */
  #halo({ x, y, block }) {
    const fill = `hsl(262 70% ${Math.max(70, 99 - 6 * block.loops.length)}%)`;
    const size = { width: BLOCK_WIDTH + 22, height: BLOCK_HEIGHT + 31 };
    return svg('rect', { x: x - size.width / 2, y: y - 15.5, ...size, fill });
  }

  #edge({ from, to, through, count, isBack }, most) {
    const { nodes } = this.#layout;
    const d = (isBack ? backPath : forwardPath)(nodes.get(from), through, nodes.get(to));
    const title = svg('title', {}, `${from.name} → ${to.name}${count === undefined ? '' : `: ${count} times`}`);
    const width = 1 + (count ? 3.5 * Math.sqrt(count / most) : 0);
    const kind = `edge${isBack ? ' back' : ''}${count === 0 ? ' unused' : ''}`;
    const path = svg('path', { class: kind, d, 'stroke-width': width, 'marker-end': 'url(#arrow)' }, title);
    for (const end of [from, to]) this.#shapes.get(end).push(path);
    return path;
  }

  #box({ x, y, block }, most) {
    const isHeader = block.loops.includes(block);
    const last = /\w+/.exec(block.rows.at(-1).text)[0];
    const line = block.rows.findLast((row) => row.place)?.place.split(':').at(-1);
    const box = svg(
      'g',
      { class: `block${isHeader ? ' header' : ''}${block.isCold ? ' cold' : ''}`, transform: `translate(${x - BLOCK_WIDTH / 2} ${y})` },
      svg('title', {}, block.rows.slice(0, 30).map((row) => row.text.slice(0, 120)).join('\n')),
      svg('rect', { width: BLOCK_WIDTH, height: BLOCK_HEIGHT, rx: 4, fill: heat(block.count, most) ?? '#fff' }),
      svg('text', { x: 6, y: 15, class: 'name' }, block.name + (isHeader ? ' loop' : '')),
      svg('text', { x: BLOCK_WIDTH - 6, y: 15, 'text-anchor': 'end' }, block.count === undefined ? '' : `×${compact(block.count)}`),
      svg('text', { x: 6, y: 29 }, last.replace('SpendAnd', '')),
      svg('text', { x: BLOCK_WIDTH - 6, y: 29, 'text-anchor': 'end' }, line ? `line ${line}` : ''),
    );
    box.addEventListener('click', () => this.#onChoose(block));
    this.#shapes.get(block).push(box);
    return box;
  }

  #fit() {
    const { left, right, bottom } = this.#layout.bounds;
    const { width, height } = this.#canvas.getBoundingClientRect();
    const scale = Math.min(1, width / (right - left + 2 * MARGIN), height / (bottom + 2 * MARGIN));
    this.#look({ x: (left + right) / 2, y: bottom / 2 }, scale);
  }

  #look({ x, y }, scale) {
    if (!this.#layout) return;
    const { width, height } = this.#canvas.getBoundingClientRect();
    const { left, right, bottom } = this.#layout.bounds;
    this.#scale = clamp(scale, 0.005, 3);
    // As little as can be of the pane stays empty above and below.
    const reach = Math.min(height / 2 / this.#scale - MARGIN, bottom / 2);
    this.#centre = { x: clamp(x, left, right), y: clamp(y, reach, bottom - reach) };
    const shift = `${width / 2 - this.#centre.x * this.#scale} ${height / 2 - this.#centre.y * this.#scale}`;
    this.#scene.setAttribute('transform', `translate(${shift}) scale(${this.#scale})`);
  }

  #onWheel(event) {
    event.preventDefault();
    const { x, y } = this.#centre;
    if (!event.ctrlKey && !event.metaKey) {
      return this.#look({ x: x + event.deltaX / this.#scale, y: y + event.deltaY / this.#scale }, this.#scale);
    }
    // What lies under the pointer stays there.
    const box = this.#canvas.getBoundingClientRect();
    const scale = this.#scale / 2 ** clamp(event.deltaY / 200, -1, 1);
    const shrink = 1 / this.#scale - 1 / scale;
    const across = event.clientX - box.left - box.width / 2;
    const down = event.clientY - box.top - box.height / 2;
    this.#look({ x: x + across * shrink, y: y + down * shrink }, scale);
  }
}
