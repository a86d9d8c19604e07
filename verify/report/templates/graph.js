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
