// A user interface's inner loop: immutable updates by spreading, a virtual tree, and its differences.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

const element = (tag, { key, ...props } = {}, ...children) => ({ tag, key, props, children: children.flat() });

function reduce(state, action) {
  switch (action.type) {
    case "add":
      return { ...state, items: [...state.items.slice(-40), { id: action.id, title: `task ${action.id}`, done: false }] };
    case "toggle":
      return { ...state, items: state.items.map((item) => (item.id % 7 === action.id % 7 ? { ...item, done: !item.done } : item)) };
    default:
      return { ...state, settings: Object.assign({}, state.settings, { [action.type]: action.id % 2 === 0 }) };
  }
}

function render({ items, settings }) {
  const rows = items
    .filter((item) => !(settings?.hideDone && item.done))
    .map(({ id, title, done }) =>
      element("li", { key: id, class: done ? "done" : "open" }, element("input", { type: "checkbox", checked: done }), title),
    );
  return element("main", { ...settings }, element("h1", undefined, `${rows.length} tasks`), element("ul", {}, rows));
}

function diff(before, after, patches) {
  if (typeof after === "string" || before?.tag !== after.tag) {
    if (before !== after) patches.push({ op: "replace", node: after });
    return patches;
  }
  for (const name in after.props) {
    if (before.props[name] !== after.props[name]) patches.push({ op: "set", name, value: after.props[name] });
  }
  for (const name of Object.keys(before.props)) {
    if (!Object.hasOwn(after.props, name)) patches.push({ op: "unset", name });
  }
  const old = Object.fromEntries(before.children.map((child, index) => [child.key ?? `#${index}`, child]));
  after.children.forEach((child, index) => diff(old[child.key ?? `#${index}`], child, patches));
  return patches;
}

benchmark({ name: "objects", rounds: 20, expected: 1747319782 }, () => {
  const next = seeded(11);
  let state = { items: [] };
  let tree = render(state);
  let digest = 0;
  for (let id = 0; id < 300; id++) {
    state = reduce(state, { type: ["add", "add", "toggle", "hideDone", "dark"][next(5)], id });
    const rendered = render(state);
    for (const { op } of diff(tree, rendered, [])) digest = mix(digest, hashText(op));
    tree = rendered;
  }
  return digest;
});
