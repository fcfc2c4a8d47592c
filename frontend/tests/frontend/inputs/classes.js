class A extends B {
  #field = super.x;
  [key] = () => this.#method;
  get #pair() {}
  set #pair(value) { this.#pair; }
  #method() { return A; }
  constructor() { (() => super())(); class Inner { own; [super()]() {} } }
  static { super.y; }
}
({ plain() {}, home() { return { [super.key]() {} }; } });
(class extends A {});
