"use strict";
// The page reads in full without this script, which only adds the controls.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
for (const control of all(".scripted")) control.hidden = false;

// Each view is drawn from its controls alone, and again after Back, so the two never disagree.
function follow(controls, draw) {
  for (const control of controls) control.addEventListener("input", draw);
  addEventListener("pageshow", () => setTimeout(draw));
  draw();
}

function sortKey(cell) {
  const text = (cell.dataset.sort ?? cell.textContent).trim();
  return cell.classList.contains("words") ? text : parseFloat(text.replace(/[,<>]/g, ""));
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => {
    if (typeof a === "string") return direction * collator.compare(a, b);
    return isNaN(a) - isNaN(b) || direction * (a - b) || 0; // undefined figures stay last
  });
  body.replaceChildren(...rows.map(([, row]) => row));
}

// The heading's text stays outside the button, which print would not repeat on later pages.
for (const heading of all("table.sortable th")) {
  const button = document.createElement("button");
  button.setAttribute("aria-label", `Sort by ${heading.textContent}`);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.parentNode.classList.add("measured");
    target.parentNode.classList.toggle("overflows", target.scrollWidth > target.clientWidth + 1);
  }
});
for (const box of all(".scroll")) overflow.observe(box);

const switches = all("[data-switch]");
function showSeries() {
  for (const series of all("[data-series]")) series.classList.toggle("off", !switches[series.dataset.series].checked);
}
follow(switches, showSeries);
for (const button of all("[data-show]")) {
  button.addEventListener("click", () => {
    for (const box of switches) box.checked = button.dataset.show.split(" ").includes(box.dataset.switch);
    showSeries();
  });
}

for (const part of all(".filtered")) {
  const rows = all("tbody tr", part), selects = all("select", part), [search] = all("[type=search]", part);
  const texts = rows.map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent).join(" ").toLowerCase());
  follow([search, ...selects], () => {
    const words = search.value.toLowerCase().split(/\s+/), chosen = selects.filter((select) => select.value);
    rows.forEach((row, place) => {
      row.hidden = !words.every((word) => texts[place].includes(word))
        || chosen.some((select) => row.dataset[select.dataset.filter] !== select.value);
    });
    const terms = chosen.map((select) => `${select.getAttribute("aria-label").toLowerCase()} ${select.value}`);
    if (search.value.trim()) terms.push(`the search "${search.value}"`);
    const shown = rows.filter((row) => !row.hidden).length;
    part.querySelector(".matches").textContent = terms.length ? `${shown} of ${rows.length} rules, filtered by ${terms.join(" and ")}.` : "";
  });
}

for (const panel of all("#budget-control")) {
  const cuts = JSON.parse(panel.dataset.cuts), [model, slider] = all("select, input", panel);
  const percent = (share) => (share === null ? "-" : `${(100 * share).toFixed(1)}%`);
  follow([model, slider], () => {
    const [, threshold, flagged, precision, recall] = cuts[model.value].find(([budget]) => budget >= slider.value / 100);
    const figures = { threshold, flagged, precision, recall };
    const texts = { budget: `${slider.value}%`, rows: Math.round(flagged * panel.dataset.rows).toLocaleString("en") };
    for (const output of all("output", panel)) output.value = texts[output.dataset.cut] ?? percent(figures[output.dataset.cut]);
    for (const table of all("[data-gains]")) table.hidden = table.dataset.gains !== model.value;
  });
}

// For browsers whose style sheets cannot unfold.
let folded = [];
addEventListener("beforeprint", () => (folded = all("details:not([open])")).forEach((each) => { each.open = true; }));
addEventListener("afterprint", () => folded.forEach((each) => { each.open = false; }));
