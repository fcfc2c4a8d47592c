// A pane of lines, in which a name leads to its definition and its uses.

const LINE_HEIGHT = 17;
/** A line of a minified file can have millions. */
const MOST_LETTERS = 2000;
const MOST_USES_LISTED = 40;

function graphSyntax(names) {
  return {
    names,
    // A block's header defines the block and its parameters, and any other line what it begins with.
    defined(text) {
      const start = /^\s*\w+\d.*:$/.test(text) ? text : /^\s*[vt]\d+.*?(?= = | -> )/.exec(text)?.[0];
      return start?.match(names) ?? [];
    },
  };
}

/** For each kind of listing: the pattern of its names, and those that a line defines. */
const SYNTAXES = {
  source: { defined: () => [] },
  bytecode: { names: /@\d+\b/g, defined: (text) => [`@${parseInt(text, 10)}`] },
  graph: graphSyntax(/\b[vb]\d+\b/g),
  lowering: graphSyntax(/\b[tL]\d+\b/g),
  cranelift: graphSyntax(/\b(?:v|block)\d+\b/g),
  'machine-code': {
    names: /(?<=^\s*\w+ +(?:j\w+|b|b\.\w+|[ct]bn?z) .*)0x[\da-f]+$/g,
    defined: (text) => [`0x${/\w+/.exec(text)[0]}`],
  },
};

export class ListingPane {
  #stages = [];
  #stage = { rows: [], kind: 'source' };
  #place;
  #name;
  #current;
  #listeners;

  #menu = html('select', { change: () => this.#showStage() });
  #find = html('input', { type: 'search', placeholder: 'find', keydown: (event) => this.#onKey(event) });
  #rows = new Rows(LINE_HEIGHT, (index) => this.#render(this.#stage.rows[index]));
  #footer = html('footer', { hidden: true });

  /** `listeners` has `onChoose`, for a row, and may have `onStage` and `colour`, which gives that of a row's margin. */
  constructor(id, title, listeners) {
    this.#listeners = listeners;
    this.#menu.ariaLabel = title;
    this.#find.ariaLabel = `Find in ${title}`;
    const header = html('header', {}, html('b', {}, title), this.#menu, this.#find);
    this.element = html('section', { class: 'pane', id }, header, this.#rows.element, this.#footer);
  }

  /** Each stage has a `title`, a `kind` and `rows`. */
  show(stages, first = 0) {
    this.#stages = stages;
    this.#name = this.#place = this.#current = undefined;
    this.element.hidden = stages.length === 0;
    this.#menu.hidden = stages.length < 2;
    this.#menu.replaceChildren(...stages.map((stage) => html('option', {}, stage.title)));
    this.#menu.selectedIndex = first;
    this.#rows.top = 0;
    this.#showStage(true);
  }

  /** Marks the rows that stem from a line of source. Unless `keepsView`, the first comes into sight. */
  mark(place, keepsView) {
    this.#place = place;
    const first = place === undefined ? -1 : this.#stage.rows.findIndex((row) => row.place === place);
    if (first >= 0 && !keepsView) this.#rows.reveal(first);
    this.#rows.draw();
    return this.#stage.rows[first];
  }

  goTo(row) {
    this.#current = row;
    this.#rows.reveal(this.#stage.rows.indexOf(row));
    this.#rows.draw();
  }

  #showStage(isFirst = false) {
    const before = this.#stage;
    this.#stage = this.#stages[this.#menu.selectedIndex] ?? { rows: [], kind: 'source' };
    this.#listeners.onStage?.(this.#stage, isFirst);
    this.#rows.resize(this.#stage.rows.length);
    // A value keeps its name from pass to pass.
    this.#follow(before.kind === this.#stage.kind ? this.#name : undefined);
    const changed = this.#stage.rows.findIndex((row) => row.change !== ' ');
    if (isFirst || this.mark(this.#place) || changed < 0) return;
    this.#rows.reveal(changed);
  }

  #onKey(event) {
    const wanted = this.#find.value.toLowerCase();
    if (event.key !== 'Enter' || !wanted) return;
    const { rows } = this.#stage;
    const found = rows.filter((row) => (row.text + row.note).toLowerCase().includes(wanted));
    const at = found.indexOf(this.#current);
    const next = event.shiftKey ? found.at(Math.max(at, 0) - 1) : found[(at + 1) % found.length];
    this.#footer.hidden = false;
    this.#footer.replaceChildren(next ? `${found.indexOf(next) + 1} of ${found.length} lines` : 'not found');
    if (next) this.#visit(next);
  }

  #visit(row) {
    this.goTo(row);
    this.#listeners.onChoose(row, this);
  }

  /** Shows the definition of a name, and its uses. */
  #follow(name) {
    this.#name = name;
    this.#footer.hidden = name === undefined;
    this.#rows.draw();
    if (name === undefined) return;
    const { names, defined } = SYNTAXES[this.#stage.kind];
    const rows = this.#stage.rows.filter((row) => row.change !== '-');
    const definition = rows.find((row) => defined(row.text).includes(name));
    const uses = rows.filter((row) => row !== definition && row.text.includes(name) && row.text.match(names)?.includes(name));
    // A parameter of a block gets its value from the jumps to that.
    const block = definition?.block;
    const isParameter = block?.rows[0] === definition && name !== block?.name;
    const jumps = block && isParameter ? block.predecessors.map((from) => from.rows.at(-1)) : [];

    const link = (role) => (row) => {
      const text = row.text.trim();
      return html('button', { type: 'button', class: role, click: () => this.#visit(row) }, html('i', {}, role), text);
    };
    const heading = `${name}: ${definition ? '' : 'not defined here, '}${uses.length} ${uses.length === 1 ? 'use' : 'uses'}`;
    const links = [
      ...(definition ? [link('definition')(definition)] : []),
      ...jumps.map(link('from')),
      ...uses.slice(0, MOST_USES_LISTED).map(link('use')),
    ];
    const more = uses.length > MOST_USES_LISTED ? ['To see the others, find the name.'] : [];
    const close = button('×', 'Stop following', () => this.#follow(undefined));
    this.#footer.replaceChildren(html('div', {}, html('b', {}, heading), close), ...links, ...more);
  }

  #render(row) {
    const { names } = SYNTAXES[this.#stage.kind];
    const text = row.text.length > MOST_LETTERS ? `${row.text.slice(0, MOST_LETTERS)}…` : row.text;
    const parts = [];
    let end = 0;
    for (const { 0: name, index } of names ? text.matchAll(names) : []) {
      const attributes = { class: name === this.#name ? 'followed' : undefined, click: () => this.#follow(name) };
      parts.push(text.slice(end, index), html('a', attributes, name));
      end = index + name.length;
    }
    const count = row.block?.rows[0] === row ? row.block.count : undefined;
    const note = count === undefined ? row.note : `  ×${count.toLocaleString('en')}`;
    const colour = this.#listeners.colour?.(row);
    const attributes = { class: 'line', style: colour && `border-color: ${colour}`, title: row.place };
    const line = html('div', attributes, ...parts, text.slice(end), html('span', { class: 'remark' }, note));
    line.classList.toggle('added', row.change === '+');
    line.classList.toggle('removed', row.change === '-');
    line.classList.toggle('chosen', row.place !== undefined && row.place === this.#place);
    line.classList.toggle('current', row === this.#current);
    line.addEventListener('click', () => {
      // The end of a selection is no click, and drawing again would lose that.
      if (!getSelection().isCollapsed) return;
      this.#current = row;
      this.#listeners.onChoose(row, this);
    });
    return line;
  }
}
