// What the scripts of all pages share. A page joins its scripts into one module, so none of them imports.
// Whatever a program has named reaches the document as a text node or an attribute's value, and never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== undefined && child !== false));
  return node;
}

/** An HTML element. An attribute that is a function listens for the event of that name. */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** Likewise for SVG. */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(text, title, click) {
  return html('button', { type: 'button', title, 'aria-label': title, click }, text);
}

/** The value that `packed.rs` has put into an element. */
export function unpack(holder) {
  const bytes = Uint8Array.from(atob(holder.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}

export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function compact(count) {
  return COMPACT.format(count);
}

/** Calls `move` with each event of a drag that begins in `node`, and `end` with the last. A click is no drag. */
export function onDrag(node, { move, end }) {
  node.addEventListener('pointerdown', (first) => {
    if (first.button !== 0) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let isDrag = false;
    const onMove = (event) => {
      isDrag ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > 4;
      if (!isDrag) return;
      node.setPointerCapture(first.pointerId);
      move(first, event);
    };
    const onEnd = (event) => {
      listening.abort();
      if (isDrag) end?.(first, event);
    };
    addEventListener('pointermove', onMove, options);
    addEventListener('pointerup', onEnd, options);
    addEventListener('pointercancel', onEnd, options);
  });
}

/** A list of any length whose rows have one height. Only those in sight are in the document. */
export class Rows {
  #inner = html('div', { class: 'rows-inner' });
  #count = 0;
  #height;
  #render;

  /** `render` makes the element for an index. */
  constructor(height, render) {
    this.#height = height;
    this.#render = render;
    this.element = html('div', { class: 'rows', tabindex: 0, scroll: () => this.draw() }, this.#inner);
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  resize(count) {
    this.#count = count;
    this.#inner.style.height = `${count * this.#height}px`;
    this.draw();
  }

  get top() {
    return Math.floor(this.element.scrollTop / this.#height);
  }

  set top(index) {
    this.element.scrollTop = index * this.#height;
    this.draw();
  }

  get #inSight() {
    return Math.floor(this.element.clientHeight / this.#height);
  }

  reveal(index) {
    if (index <= this.top || index >= this.top + this.#inSight) this.top = Math.max(0, index - 3);
  }

  draw() {
    const first = Math.min(this.top, this.#count);
    const length = Math.min(this.#inSight + 2, this.#count - first);
    this.#inner.style.paddingTop = `${first * this.#height}px`;
    this.#inner.replaceChildren(...Array.from({ length }, (_, index) => this.#render(first + index)));
  }
}
