const collator = new Intl.Collator("en", { numeric: true });

function sortRows(table, header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const isText = header.classList.contains("text");
  const keyed = Array.from(table.tBodies[0].rows, (row) => {
    const text = row.cells[header.cellIndex].textContent;
    return { row, text, number: parseFloat(text.replaceAll(",", "").replace("inf", "Infinity")) };
  });
  // Empty cells go last in both directions.
  keyed.sort(
    (a, b) => !a.text - !b.text || direction * (isText ? collator.compare(a.text, b.text) : a.number - b.number),
  );
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function filterRows(table, query) {
  for (const row of table.tBodies[0].rows) {
    const words = Array.from(row.querySelectorAll(".text"), (cell) => cell.textContent.toLowerCase());
    row.hidden = query !== "" && !words.some((text) => text.includes(query));
  }
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  for (const header of table.tHead.rows[0].cells) {
    header.addEventListener("click", () => sortRows(table, header));
  }
  const search = block.querySelector("input");
  if (search) {
    search.hidden = false;
    search.addEventListener("input", () => filterRows(table, search.value.trim().toLowerCase()));
  }
}
