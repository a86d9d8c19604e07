const claims = [...document.querySelectorAll(".claim")];
const form = document.getElementById("filter");

function filter() {
  const words = form.elements.search.value.toLowerCase().split(/\s+/);
  const verdict = form.elements.verdict.value;
  for (const claim of claims) {
    const text = claim.dataset.search.toLowerCase();
    const matches = words.every((word) => text.includes(word));
    claim.hidden = !matches || (verdict !== "" && !claim.dataset.verdict.split(",").includes(verdict));
  }
  form.elements.shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length}`;
}

function show(verdict) {
  form.elements.search.value = "";
  form.elements.verdict.value = verdict;
  filter();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());

// A link must not lead to a claim that the filter hides.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.dataset.show) show(link.dataset.show);
  else if (link && document.getElementById(link.getAttribute("href").slice(1))?.closest("[hidden]")) show("");
});

form.elements.unfold.addEventListener("change", ({ target }) => {
  document.querySelectorAll("details").forEach((details) => (details.open = target.checked));
});

// Pointing at a box of a graph dims all that it neither rests on nor supports.
function light(graph, box) {
  const arrows = [...graph.querySelectorAll(".arrow")];
  const lit = new Set();
  for (const [near, far] of box ? [["from", "to"], ["to", "from"]] : []) {
    const reached = new Set([box.getAttribute("href")]);
    for (const name of reached) {
      lit.add(name);
      for (const arrow of arrows.filter((arrow) => arrow.dataset[near] === name)) {
        lit.add(arrow);
        reached.add(arrow.dataset[far]);
      }
    }
  }
  for (const part of graph.querySelectorAll("a, .arrow")) {
    part.classList.toggle("dim", Boolean(box) && !lit.has(part.getAttribute("href") ?? part));
  }
}

for (const graph of document.querySelectorAll(".graph")) {
  for (const type of ["mouseover", "focusin"]) {
    graph.addEventListener(type, (event) => light(graph, event.target.closest("a")));
  }
  for (const type of ["mouseleave", "focusout"]) graph.addEventListener(type, () => light(graph));
}

// Paper cannot be unfolded, so it gets every erratum. The rest is printed as it is shown.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll(".knock-ons:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
