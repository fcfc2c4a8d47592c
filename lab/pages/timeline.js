// The timeline of a report: each function's tier over time, the compilers' queue and the collector's pauses.

const ROW_HEIGHT = 18;
const SPANS_HEIGHT = 110;
const QUEUE_HEIGHT = 36;
const SHORTEST_VIEW_MS = 0.01;

/** In the order of drawing, each with its top and its height in a row. A tier is paler than the tier above. */
const STAGES = new Map([
  ['quick', { colour: '#8fc1ee', y: 3, height: 12 }],
  ['quick loop', { colour: '#86d3a4', y: 3, height: 6 }],
  ['optimized', { colour: '#1f6fc5', y: 3, height: 12 }],
  ['optimized loop', { colour: '#1e9152', y: 3, height: 6 }],
  ['quick queued', { colour: '#f2cf4a', y: 6, height: 6 }],
  ['queued', { colour: '#f2cf4a', y: 6, height: 6 }],
  ['quick compile', { colour: '#e07b00', y: 3, height: 12 }],
  ['compile', { colour: '#e07b00', y: 6, height: 6 }],
]);
const INTERPRETED = { colour: '#e3e7ec', y: 3, height: 12 };
const EXIT = { colour: '#1c2430', y: 11, height: 6 };
const DEOPT = { colour: '#c93a3a', y: 1, height: 16, width: 2.5 };
const SCAVENGE = { colour: '#5b6675', y: 3, height: 12 };
const MARKING = { colour: '#8256c4', y: 3, height: 12 };

const LEGEND = [
  ['interpreted', INTERPRETED],
  ...['quick', 'quick loop', 'optimized', 'optimized loop', 'queued', 'compile'].map((name) => [name, STAGES.get(name)]),
  ['deoptimized', DEOPT],
  ['exit', EXIT],
  ['scavenge', SCAVENGE],
  ['marking', MARKING],
];

const waits = (fn) => fn.episodes.filter((episode) => episode.name.endsWith('queued'));
const total = (episodes) => episodes.reduce((sum, episode) => sum + episode.ms, 0);

/** The functions with the highest figure come first. */
const ORDERS = new Map([
  ['time', (fn) => fn.ms],
  ['time in the queue', (fn) => total(waits(fn))],
  ['deoptimizations', (fn) => fn.deopts.length],
  ['first compilation', (fn) => -(fn.episodes[0]?.start_ms ?? Number.MAX_VALUE)],
]);

function milliseconds(ms) {
  return `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
}

function describe({ name, start_ms, ms }) {
  return ms > 0 ? `${name}: ${milliseconds(ms)} from ${milliseconds(start_ms)}` : `${name} at ${milliseconds(start_ms)}`;
}

/** Round values from `low` to `high`: multiples of 1, 2 or 5 times a power of ten. */
function roundValues(low, high, most) {
  const least = (high - low) / most;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** For each path, its shortest ending that no other has. A name such as index.js says little, and gets its folder. */
function shortPaths(paths) {
  const ending = (path, count) => path.split('/').slice(-count).join('/');
  const short = new Map();
  for (let count = 1; short.size < paths.size; count++) {
    const groups = Map.groupBy(paths, (path) => ending(path, count));
    for (const [text, [path, other]] of groups) {
      const isTelling = count > 1 || !text.startsWith('index.') || text === path;
      if (other === undefined && isTelling && !short.has(path)) short.set(path, text);
    }
  }
  return short;
}

class Timeline {
  #profile;
  #files;
  #shown = [];
  #chosen;
  #from = 0;
  #to;
  #width = 0;

  #search = html('input', { type: 'search', placeholder: 'function, file or reason', 'aria-label': 'Search' });
  #order = html('select', { 'aria-label': 'Order' }, ...[...ORDERS.keys()].map((name) => html('option', {}, name)));
  #status = html('span', { class: 'note status' });
  #lanes = html('div', { class: 'lanes' });
  #rows = new Rows(ROW_HEIGHT, (index) => this.#row(this.#shown[index]));
  #selection = html('div', { class: 'selection', hidden: true });
  #chart = html('div', { class: 'chart' }, this.#lanes, this.#rows.element, this.#selection);
  #story = html('div', { class: 'story' });

  constructor(holder, profile) {
    this.#profile = profile;
    this.#to = Math.max(profile.ms, SHORTEST_VIEW_MS);
    this.#files = shortPaths(new Set(profile.functions.map((fn) => fn.file)));
    this.#search.addEventListener('input', () => this.#choose());
    this.#order.addEventListener('change', () => this.#choose());
    this.#listen();

    const key = ([name, { colour }]) => html('span', {}, html('i', { style: `background: ${colour}` }), name);
    const help = 'Drag over a stretch to zoom in, or turn the wheel with Ctrl. With Shift it pans. Click a row for its story.';
    const tools = html('div', { class: 'tools' }, this.#search, html('label', {}, 'by ', this.#order), ...this.#buttons());
    tools.append(this.#status);
    holder.append(tools, html('div', { class: 'legend' }, ...LEGEND.map(key)), this.#chart);
    holder.append(html('p', { class: 'note' }, help), this.#story);
    this.#choose();
    new ResizeObserver(() => this.#draw()).observe(this.#chart);
  }

  #buttons() {
    const middle = () => (this.#from + this.#to) / 2;
    return [
      button('+', 'Zoom in', () => this.#zoom(middle(), 0.5)),
      button('−', 'Zoom out', () => this.#zoom(middle(), 2)),
      button('←', 'Earlier', () => this.#pan(-0.25)),
      button('→', 'Later', () => this.#pan(0.25)),
      button('all', 'Show the whole run', () => this.#view(0, this.#profile.ms)),
    ];
  }

  #listen() {
    const onWheel = (event) => {
      const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
      if (event.ctrlKey || event.metaKey) this.#zoom(this.#timeAt(event), 2 ** clamp(event.deltaY / 200, -1, 1));
      else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#pan(sideways / this.#width);
      else return;
      event.preventDefault();
    };
    this.#chart.addEventListener('wheel', onWheel, { passive: false });
    const stretch = (first, last) => [this.#timeAt(first), this.#timeAt(last)].toSorted((a, b) => a - b);
    const move = (first, last) => {
      const [left, right] = stretch(first, last).map((ms) => this.#x(ms));
      const offset = this.#plot.left - this.#chart.getBoundingClientRect().left;
      this.#selection.hidden = false;
      this.#selection.style = `left: ${offset + left}px; width: ${right - left}px`;
    };
    const end = (first, last) => {
      this.#selection.hidden = true;
      const [from, to] = stretch(first, last);
      if (to > from) this.#view(from, to);
    };
    onDrag(this.#chart, { move, end });
  }

  get #plot() {
    return this.#lanes.querySelector('svg').getBoundingClientRect();
  }

  #timeAt(event) {
    return this.#from + clamp((event.clientX - this.#plot.left) / this.#width, 0, 1) * (this.#to - this.#from);
  }

  #x(ms) {
    return ((ms - this.#from) / (this.#to - this.#from)) * this.#width;
  }

  #zoom(around, factor) {
    this.#view(around - (around - this.#from) * factor, around + (this.#to - around) * factor);
  }

  #pan(share) {
    const shift = (this.#to - this.#from) * share;
    this.#view(this.#from + shift, this.#to + shift);
  }

  #view(from, to) {
    const length = clamp(to - from, SHORTEST_VIEW_MS, this.#profile.ms);
    this.#from = clamp(from, 0, this.#profile.ms - length);
    this.#to = this.#from + length;
    this.#draw();
  }

  #choose() {
    const words = this.#search.value.toLowerCase().split(' ');
    const matches = (fn) => {
      const reasons = new Set([...fn.deopts, ...fn.exits].map((moment) => moment.name));
      const text = [fn.name, `${fn.file}:${fn.line}`, ...reasons].join(' ').toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const figure = ORDERS.get(this.#order.value);
    this.#shown = this.#profile.functions.filter(matches).toSorted((a, b) => figure(b) - figure(a));
    this.#rows.resize(this.#shown.length);
    this.#rows.top = 0;
    this.#draw();
  }

  #draw() {
    const labels = parseFloat(getComputedStyle(this.#chart).getPropertyValue('--labels'));
    this.#width = Math.max(100, this.#rows.element.clientWidth - labels);
    const { functions, spans } = this.#profile;
    const stretch = `${milliseconds(this.#from)} to ${milliseconds(this.#to)}`;
    this.#status.textContent = `${this.#shown.length} of ${functions.length} functions, ${stretch}`;
    const spansLane = spans.length > 0 ? [this.#spans()] : [];
    this.#lanes.replaceChildren(this.#axis(), ...spansLane, this.#collections(), this.#queue());
    this.#rows.draw();
  }

  #track(height, shapes) {
    const ticks = roundValues(this.#from, this.#to, this.#width / 90);
    const grid = svg('path', { class: 'grid', d: ticks.map((ms) => `M${this.#x(ms)} 0v${height}`).join('') });
    return svg('svg', { width: this.#width, height }, grid, ...shapes);
  }

  #lane(label, height, shapes) {
    return html('div', { class: 'lane' }, html('div', { class: 'label' }, label), this.#track(height, shapes));
  }

  /** Of those that would lie in one pixel, only the first is drawn. */
  #bars(episodes, look, prefix = '') {
    const bars = [];
    let covered = -Infinity;
    for (const episode of episodes) {
      const left = Math.max(0, this.#x(episode.start_ms));
      const right = Math.min(this.#width, this.#x(episode.start_ms + episode.ms));
      const width = Math.max(right - left, look.width ?? 1);
      if (right < left || left + width < covered + 0.5) continue;
      covered = left + width;
      const title = svg('title', {}, prefix + describe(episode));
      bars.push(svg('rect', { x: left, width, y: look.y, height: look.height, fill: look.colour }, title));
    }
    return bars;
  }

  #axis() {
    const ticks = roundValues(this.#from, this.#to, this.#width / 90);
    const labels = ticks.filter((ms) => this.#x(ms) < this.#width - 40).map((ms) => svg('text', { x: this.#x(ms) + 3, y: 13 }, ms));
    return this.#lane('time since the start, ms', ROW_HEIGHT, labels);
  }

  #spans() {
    const { spans, spans_name } = this.#profile;
    const seen = spans.filter((span) => span.start_ms + span.ms >= this.#from && span.start_ms + span.ms <= this.#to);
    const highest = seen.reduce((most, span) => Math.max(most, span.ms), 0.001);
    const y = (ms) => SPANS_HEIGHT - 4 - (ms / highest) * (SPANS_HEIGHT - 18);
    const levels = roundValues(0, highest, 4).flatMap((ms) => [
      svg('path', { class: 'grid', d: `M0 ${y(ms)}h${this.#width}` }),
      svg('text', { x: 3, y: y(ms) - 2 }, `${ms} ms`),
    ]);
    const dots = seen.map((span) => {
      const place = { cx: this.#x(span.start_ms + span.ms), cy: y(span.ms), r: seen.length > 200 ? 1.2 : 2.4 };
      return svg('circle', place, svg('title', {}, describe({ ...span, name: spans_name })));
    });
    return this.#lane(`length of each ${spans_name}`, SPANS_HEIGHT, [...levels, svg('g', {}, ...dots)]);
  }

  #collections() {
    const pauses = this.#profile.collections.toSorted((a, b) => a.start_ms - b.start_ms);
    const { true: minor = [], false: major = [] } = Object.groupBy(pauses, (pause) => pause.name === 'scavenge');
    return this.#lane('collections', ROW_HEIGHT, [...this.#bars(minor, SCAVENGE), ...this.#bars(major, MARKING)]);
  }

  /** How many of the functions that are shown wait for a compiler. */
  #queue() {
    const steps = this.#shown.flatMap(waits).flatMap(({ start_ms, ms }) => [[start_ms, 1], [start_ms + ms, -1]]);
    let length = 0;
    const levels = steps.toSorted((a, b) => a[0] - b[0]).map(([ms, change]) => ({ ms, length: (length += change) }));
    const longest = levels.reduce((most, level) => Math.max(most, level.length), 0);
    if (longest === 0) return this.#lane('none of these functions has time in the queue', ROW_HEIGHT, []);
    const y = (length) => QUEUE_HEIGHT - 1 - (length / longest) * (QUEUE_HEIGHT - 4);
    const outline = levels.map(({ ms, length }) => `H${clamp(this.#x(ms), 0, this.#width)}V${y(length)}`).join('');
    const area = svg('path', { class: 'queue', d: `M0 ${QUEUE_HEIGHT - 1}${outline}z` });
    return this.#lane(`how many of these functions are queued (0 to ${longest})`, QUEUE_HEIGHT, [area]);
  }

  #row(fn) {
    const stages = [...STAGES].flatMap(([name, look]) => this.#bars(fn.episodes.filter((each) => each.name === name), look));
    const base = svg('rect', { width: this.#width, y: INTERPRETED.y, height: INTERPRETED.height, fill: INTERPRETED.colour });
    const moments = [...this.#bars(fn.exits, EXIT, 'exit: '), ...this.#bars(fn.deopts, DEOPT, 'deoptimized: ')];
    const label = html(
      'div',
      { class: 'label', title: `${fn.name} (${fn.file}:${fn.line})` },
      html('span', { class: 'name' }, fn.name),
      html('span', { class: 'file' }, html('bdi', {}, this.#files.get(fn.file) + (fn.line > 0 ? `:${fn.line}` : ''))),
      html('span', { class: 'time' }, milliseconds(fn.ms)),
    );
    const attributes = { class: fn === this.#chosen ? 'lane chosen' : 'lane', click: () => this.#tell(fn) };
    return html('div', attributes, label, this.#track(ROW_HEIGHT, [base, ...stages, ...moments]));
  }

  #tell(fn) {
    this.#chosen = fn;
    this.#rows.draw();
    const deopts = fn.deopts.map((deopt) => ({ ...deopt, name: `deoptimized: ${deopt.name}` }));
    const steps = [...fn.episodes, ...deopts].toSorted((a, b) => a.start_ms - b.start_ms);
    const zoomTo = ({ start_ms, ms }) => {
      const margin = Math.max(ms, 0.5);
      this.#view(start_ms - margin, start_ms + ms + margin);
    };
    const item = (step) => html('li', {}, button(describe(step), undefined, () => zoomTo(step)));
    const heading = `${fn.name} (${fn.file}:${fn.line}): ${milliseconds(fn.ms)}, and ${milliseconds(total(waits(fn)))} in the queue`;
    this.#story.replaceChildren(html('b', {}, heading), html('ol', {}, ...steps.map(item)));
  }
}

// A timeline costs nothing until it is opened.
for (const holder of document.querySelectorAll('.timeline')) {
  const details = holder.closest('details');
  const open = async () => new Timeline(holder, await unpack(holder.querySelector('script')));
  if (details.open) open();
  else details.addEventListener('toggle', open, { once: true });
}
