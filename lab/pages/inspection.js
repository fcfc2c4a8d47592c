// The page of `inspect`. It shows one compilation at a time, and unpacks each when it is chosen.

let counts = [];
let hottestCount = 0;
/** How often the hottest block with code of that line of source ran. */
let countsByPlace = new Map();
let shownView;

const colourOfPlace = (row) => heat(countsByPlace.get(row.place), hottestCount);

const graph = new GraphPane(chooseBlock);
const source = new ListingPane('source', 'Source', { onChoose: chooseRow, colour: colourOfPlace });
const bytecode = new ListingPane('bytecode', 'Bytecode, with its feedback', { onChoose: chooseRow });
const backEnd = new ListingPane('back-end', 'Back end', { onChoose: chooseRow });
const ir = new ListingPane('ir', 'IR', {
  onChoose: chooseRow,
  onStage: showGraph,
  colour: (row) => heat(row.block?.count, hottestCount),
});

function showGraph(stage, isNewCompilation) {
  const blocks = readBlocks(stage.rows, counts);
  hottestCount = blocks.reduce((most, block) => Math.max(most, block.count ?? 0), 0);
  countsByPlace = new Map();
  // A jump that joins two ways has the line of the one that was built last.
  for (const { place, block } of stage.rows.filter((row) => !/^\s*Jump /.test(row.text))) {
    if (place && block?.count) countsByPlace.set(place, Math.max(block.count, countsByPlace.get(place) ?? 0));
  }
  graph.show(blocks, isNewCompilation);
}

/** Marks all that stems from a line of source. The pane `from` stays where it is. Gives the first such row of the IR. */
function markPlace(place, from) {
  for (const pane of [source, bytecode, backEnd]) pane.mark(place, pane === from);
  return ir.mark(place, from === ir);
}

function chooseRow(row, from) {
  const first = markPlace(row.place, from);
  graph.choose((from === ir ? row : first)?.block);
}

function chooseBlock(block) {
  markPlace(block.rows.findLast((row) => row.place)?.place, ir);
  ir.goTo(block.rows[0]);
  graph.choose(block);
}

async function showView(id) {
  shownView = id;
  const view = await unpack(document.getElementById(`view-${id}`).firstChild);
  if (shownView !== id) return;
  const { texts, places, remarks } = view.lines;
  const stages = view.stages.map(({ title, kind, lines, changes }) => {
    let line = 0;
    const rows = lines.map((difference, index) => {
      line += difference;
      return { text: texts[line], place: view.places[places[line]], note: remarks[line], change: changes[index] ?? ' ' };
    });
    return { title, kind, rows };
  });
  const ofKind = (...kinds) => stages.filter((stage) => kinds.includes(stage.kind));
  const graphs = ofKind('graph');
  counts = view.counts;
  document.querySelector('main').classList.toggle('interpreted', graphs.length === 0);
  backEnd.show(ofKind('machine-code', 'cranelift', 'lowering'));
  bytecode.show(ofKind('bytecode'));
  source.show(ofKind('source'));
  ir.show(graphs, graphs.length - 1);
  if (graphs.length > 0 && graph.hottest.count > 0) chooseBlock(graph.hottest);
  else markPlace(undefined);
}

const steps = document.querySelectorAll('nav button');

async function showStep(step) {
  if (step.dataset.view !== shownView) await showView(step.dataset.view);
  for (const other of steps) other.ariaCurrent = String(other === step);
  const row = step.dataset.at && markPlace(step.dataset.at);
  if (!row) return;
  ir.goTo(row);
  graph.choose(row.block);
}

for (const { element } of [source, bytecode, graph, ir, backEnd]) {
  element.querySelector('header').append(button('⤢', 'Enlarge or shrink', () => element.classList.toggle('large')));
  document.querySelector('main').append(element);
}
for (const step of steps) step.addEventListener('click', () => showStep(step));
const first = document.querySelector('nav .first');
first.scrollIntoView({ block: 'nearest' });
showStep(first);
