const claims = [...document.querySelectorAll(".claim")];
const form = document.getElementById("filter");

function filter() {
  const words = form.elements.search.value.toLowerCase().split(/\s+/);
  const verdict = form.elements.verdict.value;
  for (const claim of claims) {
    const text = claim.dataset.search.toLowerCase();
    const matches = words.every((word) => text.includes(word));
    claim.hidden = !matches || (verdict !== "" && claim.dataset.verdict !== verdict);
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
  else if (link && document.getElementById(link.getAttribute("href").slice(1))?.hidden) show("");
});

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
