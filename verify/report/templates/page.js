const claims = [...document.querySelectorAll(".claim")];
const folds = [...document.querySelectorAll("details")];
const form = document.getElementById("filter");
const { search, verdict, paper, unfold, shown } = form.elements;
const [best, status] = ["best", "status"].map((id) => document.getElementById(id));

// Searching. The claims that carry a label are moved to the top, and later back to their places.
const places = new Map(claims.map((claim) => [claim, new Comment()]));
places.forEach((place, claim) => claim.before(place));

// NFKC turns MathML's slanted letters into plain ones. Greek keeps its case: Sigma is not sigma.
const plain = (text) => text.normalize("NFKC").replace(/[A-Z]/g, (c) => c.toLowerCase()).replaceAll("_", "");
const asLabel = (text) => plain(text).replace(/^\s*eq(uation|n?\.?)(?=[\s(\d])/, "").replace(/[-(),\s]+/g, " ").trim();
const formulas = (claim) => [...claim.querySelectorAll("math")].map((math) => math.textContent).join(" ");
const texts = new Map();

function hasLabel(claim, label) {
  const own = JSON.parse(claim.dataset.labels).map(asLabel);
  return own.some((name) => name === label || name.startsWith(`${label}.`) || name.startsWith(`${label} `));
}

function mentions(claim, label) {
  const number = /^[\d.]+$/.test(label);
  const [before, after] = number ? ["\\(", "(\\.\\d+)?\\)"] : ["\\b", "\\b"];
  return new RegExp(before + label.replace(/[^\w ]/g, "\\$&") + after).test(plain(claim.dataset.search));
}

function hasWords(claim, query) {
  if (!texts.has(claim)) texts.set(claim, plain(`${claim.dataset.search} ${formulas(claim)}`));
  return plain(query).split(/\s+/).every((word) => texts.get(claim).includes(word));
}

function filter() {
  const label = asLabel(search.value);
  const labelled = new Set(label ? claims.filter((claim) => hasLabel(claim, label)) : []);
  const isNumbered = /\d/.test(label) && (labelled.size > 0 || /^[\d.]+$/.test(label));
  const found = (claim) =>
    !label || labelled.has(claim) || (isNumbered ? mentions(claim, label) : hasWords(claim, search.value));
  const chosen = (select, values) => !select?.value || values.split("\n").includes(select.value);
  for (const claim of claims) {
    claim.hidden = !(chosen(verdict, claim.dataset.verdict) && chosen(paper, claim.dataset.paper) && found(claim));
    if (labelled.has(claim)) best.append(claim);
    else if (claim.parentNode === best) places.get(claim).after(claim);
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector(".claim:not([hidden])");
  }
  const count = claims.filter((claim) => !claim.hidden).length;
  const choices = [verdict, paper].filter((select) => select?.value).map((select) => select.selectedOptions[0].dataset.name);
  const terms = [...choices, ...(label ? [`\u201c${search.value.trim()}\u201d`] : [])].join(", ");
  shown.value = `${count} of ${claims.length}`;
  status.textContent = terms && (count ? `${shown.value}, filtered by: ${terms}` : `Nothing matches: ${terms}`);
  document.getElementById("claims").classList.toggle("filtered", Boolean(terms));
}

function setFilter(wanted) {
  for (const field of [search, verdict, paper]) if (field) field.value = wanted[field.id] ?? "";
  filter();
}

// Each entry of the history keeps its filter and folds, so Back and a reload find the same page.
function remember() {
  const open = folds.map((fold) => fold.open);
  history.replaceState({ search: search.value, verdict: verdict.value, paper: paper?.value, open }, "");
}

function restore(state) {
  setFilter(state);
  folds.forEach((fold, index) => (fold.open = state.open[index]));
  unfold.checked = state.open.every(Boolean);
}

// A link unfolds its claim, and clears a filter that hides it. A count's link sets the filter.
function arrive(link) {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (link?.dataset.verdict) setFilter(link.dataset);
  else if (target?.closest("[hidden]")) setFilter({});
  if (target?.matches(".claim, .step")) target.querySelector("details")?.setAttribute("open", "");
  target?.scrollIntoView();
  remember();
}

const follow = () => (history.state ? restore(history.state) : arrive());
addEventListener("popstate", follow);
follow();
document.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
  const link = target.closest('a[href^="#"]');
  if (link && !(ctrlKey || metaKey || shiftKey)) setTimeout(arrive, 0, link);
  else if (target.closest("summary")) setTimeout(remember);
});

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target === unfold) folds.forEach((fold) => (fold.open = unfold.checked));
  else {
    filter();
    document.getElementById("results").scrollIntoView();
  }
  remember();
});

// A sheet of paper cannot be unfolded, so it gets every erratum. The rest is printed as it is shown.
const SHEET = 720;
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll(".knock-ons:not([open])")];
  folded.forEach((fold) => (fold.open = true));
  // Nor can it scroll, so a formula with a piece that is wider than the sheet is set smaller.
  const wide = [...document.querySelectorAll(".formula math")].filter((math) => math.clientWidth > SHEET);
  for (const [math, width] of wide.map((math) => [math, math.clientWidth])) {
    math.style.setProperty("--fit", SHEET / width);
  }
});
addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
