// The control flow of a graph, read from its listing, and its layout in layers.
//
// A listing has its blocks in reverse postorder, and the flow is reducible. So an edge to an earlier block is a back edge,
// and its target is the header of a loop.

export const BLOCK_WIDTH = 132;
export const BLOCK_HEIGHT = 36;
const LAYER_HEIGHT = 66;
const GAP = 20;
const SWEEPS = 4;

/**
 * `counts` are of the last graph, by block. Each block gets its `rows`, `successors`, `predecessors`, `count` if that is
 * known, and the headers of its `loops`, outermost first.
 */
export function readBlocks(rows, counts) {
  const blocks = new Map();
  let block;
  for (const row of rows.filter((row) => row.change !== '-')) {
    const header = /^b(\d+)\(/.exec(row.text);
    if (header) {
      const isCold = row.text.endsWith(' cold:');
      block = { name: `b${header[1]}`, rank: blocks.size, isCold, rows: [], predecessors: [], loops: [] };
      block.count = counts[header[1]] ?? undefined;
      blocks.set(block.name, block);
    }
    block.rows.push(row);
    row.block = block;
  }
  for (const block of blocks.values()) {
    const targets = block.rows.at(-1).text.matchAll(/ -> (b\d+)/g);
    block.successors = [...new Set(Array.from(targets, (match) => blocks.get(match[1])))];
    for (const next of block.successors) next.predecessors.push(block);
  }
  for (const block of blocks.values()) {
    // A later pass may have joined it to the block before.
    const [only, other] = block.predecessors;
    if (only?.successors.length === 1 && !other) block.count ??= only.count;
    for (const member of loopAt(block)) member.loops.push(block);
  }
  return [...blocks.values()];
}

function loopAt(header) {
  const latches = header.predecessors.filter((from) => from.rank >= header.rank);
  if (latches.length === 0) return [];
  const members = new Set([header, ...latches]);
  for (const member of members) {
    if (member !== header) member.predecessors.forEach((from) => members.add(from));
  }
  return members;
}

/** Each branch makes two blocks, and many do nothing but jump. Such a block is drawn as a part of an edge. */
function onlyPassesOn(block) {
  const isEmpty = block.rows.length === 2 && block.rows[0].text.includes('()') && /^\s*Jump /.test(block.rows[1].text);
  return isEmpty && block.predecessors.length === 1;
}

function edgesOf(from) {
  return from.successors.map((first) => {
    let count = first.predecessors.length === 1 ? first.count : undefined;
    if (from.successors.length === 1) count = from.count;
    let to = first;
    while (onlyPassesOn(to)) to = to.successors[0];
    return { from, to, count, isBack: to.rank <= from.rank };
  });
}

/** What follows a loop lies below all of it. Returns each block's layer. */
function assignLayers(blocks, edges) {
  const layers = new Map();
  const incoming = Map.groupBy(edges.filter((edge) => !edge.isBack), (edge) => edge.to);
  const members = new Map(blocks.map((block) => [block, []]));
  for (const block of blocks) block.loops.forEach((header) => members.get(header)?.push(block));
  // The blocks that lead from a header to a member of its loop may be hidden.
  const headers = (block) => block.loops.filter((header) => header !== block && members.has(header));
  const before = (block) =>
    (incoming.get(block) ?? []).flatMap(({ from }) => {
      const left = from.loops.find((header) => !block.loops.includes(header));
      // A way out that ends at once is easier to read beside the loop.
      return left && block.successors.length > 0 ? [from, ...(members.get(left) ?? [])] : [from];
    });
  // A loop's exit may be listed before the rest of that loop, and then it waits its turn on the stack.
  const stack = blocks.toReversed();
  while (stack.length > 0) {
    const block = stack.at(-1);
    const earlier = [...headers(block), ...before(block)];
    const missing = earlier.filter((other) => !layers.has(other));
    if (missing.length > 0) stack.push(...missing.toSorted((a, b) => b.rank - a.rank));
    else layers.set(stack.pop(), earlier.reduce((most, other) => Math.max(most, layers.get(other) + 1), 0));
  }
  return layers;
}

/** Moves the nodes of a layer as near to their wishes as their order and their widths allow, by least squares. */
function pack(layer) {
  const runs = [];
  let offset = 0;
  for (const node of layer) {
    node.offset = offset + node.width / 2;
    offset += node.width + (node.block ? GAP : GAP / 2);
    let run = { nodes: [node], sum: node.wish - node.offset };
    const start = ({ sum, nodes }) => sum / nodes.length;
    while (runs.length > 0 && start(runs.at(-1)) > start(run)) {
      const before = runs.pop();
      before.nodes.push(...run.nodes);
      run = { nodes: before.nodes, sum: before.sum + run.sum };
    }
    runs.push(run);
  }
  for (const { nodes, sum } of runs) {
    for (const node of nodes) node.x = sum / nodes.length + node.offset;
  }
}

function sweep(layers, side) {
  for (const layer of layers) {
    for (const node of layer) {
      const xs = [...node[side]].map((other) => other.x);
      node.wish = xs.length > 0 ? xs.reduce((sum, x) => sum + x) / xs.length : node.x;
    }
    layer.sort((a, b) => a.wish - b.wish);
    pack(layer);
  }
}

/**
 * Lays out those blocks that `isShown`. Gives `nodes`, by block, each with the `x` of its middle and the `y` of its top;
 * and `edges`, each with the nodes that it passes `through`. To keep a graph narrow, edges to one block share
 * those, and so do the edges of a switch.
 */
export function layOut(all, isShown) {
  const blocks = all.filter((block) => isShown(block) && !onlyPassesOn(block));
  const drawn = new Set(blocks);
  const edges = blocks.flatMap(edgesOf).filter((edge) => drawn.has(edge.to));
  const depths = assignLayers(blocks, edges);

  const layers = [];
  const addNode = (depth, width, block) => {
    const node = { block, width, x: 0, y: depth * LAYER_HEIGHT, above: new Set(), below: new Set() };
    (layers[depth] ??= []).push(node);
    return node;
  };
  const nodes = new Map(blocks.map((block) => [block, addNode(depths.get(block), BLOCK_WIDTH, block)]));
  const bends = new Map();
  const bend = (key, depth) => {
    if (!bends.has(key)) bends.set(key, addNode(depth, 4));
    return bends.get(key);
  };
  for (const edge of edges) {
    const [from, to] = [edge.from, edge.to].map((block) => depths.get(block));
    const top = edge.isBack ? to : from + 1;
    const bottom = edge.isBack ? from : to - 1;
    const fansOut = !edge.isBack && edge.from.successors.length > Math.max(2, edge.to.predecessors.length);
    const key = (depth) => `${fansOut ? `from ${edge.from.name}` : edge.to.name} ${edge.isBack} ${depth}`;
    edge.through = Array.from({ length: bottom - top + 1 }, (_, index) => bend(key(top + index), top + index));
    const chain = edge.isBack ? edge.through : [nodes.get(edge.from), ...edge.through, nodes.get(edge.to)];
    for (let index = 1; index < chain.length; index++) {
      chain[index].above.add(chain[index - 1]);
      chain[index - 1].below.add(chain[index]);
    }
    if (edge.isBack) {
      // Its ends stay near the header and the latch.
      for (const above of nodes.get(edge.to).above) chain[0].above.add(above);
      chain.at(-1).below.add(nodes.get(edge.from));
    }
  }
  const filled = layers.filter(Boolean);
  sweep(filled, 'above');
  for (let round = 0; round < SWEEPS; round++) {
    sweep(filled.toReversed(), 'below');
    sweep(filled, 'above');
  }
  const left = filled.reduce((least, layer) => Math.min(least, layer[0].x), Infinity) - BLOCK_WIDTH / 2;
  const right = filled.reduce((most, layer) => Math.max(most, layer.at(-1).x), -Infinity) + BLOCK_WIDTH / 2;
  return { nodes, edges, bounds: { left, right, bottom: (layers.length - 1) * LAYER_HEIGHT + BLOCK_HEIGHT } };
}
