"use strict";
// The page reads in full without this script, which only adds the controls.
for (const control of document.querySelectorAll(".scripted")) control.hidden = false;

function sortKey(cell) {
  const text = (cell.dataset.sort ?? cell.textContent).trim();
  if (cell.classList.contains("words")) return text;
  return parseFloat(text.replace(/[,<]/g, ""));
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

for (const heading of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

for (const box of document.querySelectorAll("[data-switch]")) {
  box.addEventListener("change", () => {
    for (const series of document.querySelectorAll(`[data-series="${box.dataset.switch}"]`)) {
      series.classList.toggle("off", !box.checked);
    }
  });
}

const search = document.getElementById("search");
if (search) {
  const rows = [...document.querySelectorAll("#rule-table tbody tr")];
  const texts = rows.map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent).join(" ").toLowerCase());
  search.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    rows.forEach((row, place) => { row.hidden = !words.every((word) => texts[place].includes(word)); });
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("matches").textContent = `${shown} of ${rows.length} rules`;
  });
}
