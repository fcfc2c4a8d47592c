class Derived extends Object {
  #x = 1;
  constructor() { super(); }
  get x() { return super.x + this.#x; }
}
function* counter(n) { return yield n; }
async function waits(p) { return await p; }
function resource(r) { using held = r; }
