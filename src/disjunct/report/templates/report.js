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

// A search with a comparison in it finds whole conditions, and any other finds each of its words.
function searchTerms(query) {
  const isCondition = /[=<>]|\s(in|is)\s/.test(query);
  return query.split(isCondition ? /\sand\s/ : /\s/).map(withoutSpaces);
}
const withoutSpaces = (text) => text.replace(/\s+/g, "");

for (const part of all(".filtered")) {
  const rows = all("tbody tr", part), selects = all("select", part), [search] = all("[type=search]", part);
  const texts = rows.map((row) => withoutSpaces([...row.cells].slice(0, 4).map((cell) => cell.textContent).join("|").toLowerCase()));
  follow([search, ...selects], () => {
    const wanted = searchTerms(search.value.toLowerCase()), chosen = selects.filter((select) => select.value);
    rows.forEach((row, place) => {
      row.hidden = !wanted.every((term) => texts[place].includes(term))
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
  follow([model, slider], () => {
    const distance = (stop) => Math.abs(stop.share - slider.value / 100);
    const nearest = cuts[model.value].reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
    for (const output of all("output", panel)) output.value = nearest[output.dataset.cut];
    for (const table of all("[data-gains]")) table.hidden = table.dataset.gains !== model.value;
  });
}

const copyLabels = new Map(all("[data-copy]").map((button) => [button, button.textContent]));
const resetCopyButtons = () => copyLabels.forEach((label, button) => { button.textContent = label; });
let copyTimer;
for (const button of copyLabels.keys()) {
  button.addEventListener("click", async () => {
    resetCopyButtons(); // the clipboard holds only the latest
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code); // for copying by hand, where the clipboard is barred
    button.textContent = await navigator.clipboard?.writeText(code.textContent).then(() => "Copied", () => "") || "Selected";
    clearTimeout(copyTimer);
    copyTimer = setTimeout(resetCopyButtons, 3000);
  });
}

// A browser would break a line after any hyphen, which splits a flag in two.
for (const element of all("p, pre code, #data li")) {
  for (const node of [...element.childNodes].filter((each) => each.nodeType === Node.TEXT_NODE && each.data.includes("-"))) {
    const pattern = element.matches("code") ? /(\S+)/ : /(--[a-z-]+)/;
    node.replaceWith(...node.data.split(pattern).map((text, place) => {
      const isMatch = place % 2 === 1;
      return isMatch ? Object.assign(document.createElement("span"), { className: "unbroken", textContent: text }) : text;
    }));
  }
}

// For browsers whose style sheets cannot unfold.
let folded = [];
addEventListener("beforeprint", () => (folded = all("details:not([open])")).forEach((each) => { each.open = true; }));
addEventListener("afterprint", () => folded.forEach((each) => { each.open = false; }));
