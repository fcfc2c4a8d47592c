// A click on a line marks all that stems from the same line of source. Each menu shows one of its pane's stages.
for (const menu of document.querySelectorAll("select")) {
  const stages = menu.closest(".pane").querySelectorAll(".lines");
  const show = () => stages.forEach((stage, index) => (stage.hidden = index !== menu.selectedIndex));
  menu.addEventListener("change", show);
  show();
}

document.addEventListener("click", ({ target }) => {
  const clicked = target.closest("[data-at]");
  if (!clicked) return;
  for (const pane of clicked.closest(".panes").querySelectorAll(".lines")) {
    for (const line of pane.children) line.classList.toggle("chosen", line.dataset.at === clicked.dataset.at);
    const first = pane.querySelector(".chosen");
    if (first && !pane.contains(clicked)) pane.scrollTop = first.offsetTop - 40;
  }
});
