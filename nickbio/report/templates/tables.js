// Sorting and searching. A table's rows are arrays of text, of which only those scrolled to are in the document.
const ROWS_AT_A_TIME = 100;
const collator = new Intl.Collator("en", { numeric: true });

function sorted(rows, column, isText, direction) {
  const keyed = rows.map((row) => {
    const text = row[column];
    return { row, text, number: parseFloat(text.replace(/[,<]/g, "").replace("inf", "Infinity")) };
  });
  // Empty cells go last in both directions.
  keyed.sort(
    (a, b) => !a.text - !b.text || direction * (isText ? collator.compare(a.text, b.text) : a.number - b.number),
  );
  return keyed.map(({ row }) => row);
}

// 0 if a cell is one of the terms, 1 if it starts with one, 2 if it holds one.
function closeness(cells, terms) {
  const tests = [(cell, term) => cell === term, (cell, term) => cell.startsWith(term), (cell, term) => cell.includes(term)];
  return tests.findIndex((test) => cells.some((cell) => terms.some((term) => test(cell, term))));
}

function makeInteractive(block) {
  const headers = [...block.querySelectorAll("th")];
  const [body, scroller, search] = ["tbody", ".scroll", "input"].map((name) => block.querySelector(name));
  const isText = headers.map((header) => header.classList.contains("text"));
  const further = JSON.parse(block.querySelector("script")?.textContent ?? "[[]]");
  let all = Array.from(body.rows, (row) => Array.from(row.cells, (cell) => cell.textContent));
  all = all.concat(further[0].map((_, row) => further.map((cells) => cells[row])));
  let shown = all;
  copies(block.querySelector(".copy"), () => spreadsheetText([headers.map((header) => header.textContent), ...shown]));
  if (!block.classList.contains("sortable")) return;

  const [status, printedStatus] = block.querySelectorAll(".status");
  const long = all.length > PRINTED_ROWS;
  const words = (row) => row.filter((_, column) => isText[column]).map((cell) => cell.toLowerCase());
  const quoted = (terms) => terms.map((term) => `“${term}”`).join(", ");
  let order = block.dataset.order;

  function showMore() {
    for (const cells of shown.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const row = body.insertRow();
      cells.forEach((textContent, column) => {
        Object.assign(row.insertCell(), { textContent, className: isText[column] ? "text" : "" });
      });
    }
  }

  function update(closestFirst) {
    const typed = (search?.value ?? "").split(/[,;\t]/).map((term) => term.trim()).filter(Boolean);
    const terms = typed.map((term) => term.toLowerCase());
    const found = all.map((row) => ({ row, rank: terms.length ? closeness(words(row), terms) : 0 }));
    if (closestFirst) found.sort((a, b) => a.rank - b.rank);
    shown = found.filter(({ rank }) => rank >= 0).map(({ row }) => row);

    const count = (n) => n.toLocaleString("en");
    let text = long ? `${count(all.length)} rows, ${order}.` : "";
    if (terms.length) {
      const names = new Set(shown.flatMap(words));
      const missing = typed.filter((_, k) => !names.has(terms[k]));
      const how = closestFirst ? `exact matches first, then ${order}` : order;
      text = shown.length ? `${count(shown.length)} of ${count(all.length)} rows match ${quoted(typed)}, ${how}.` : "";
      if (missing.length) text += ` No row is named ${quoted(missing)}. ${block.dataset.absent}`;
    }
    status.textContent = text.trim();
    printedStatus.textContent = text + (shown.length > PRINTED_ROWS ? ` The first ${PRINTED_ROWS} are printed.` : "");
    body.replaceChildren();
    scroller.scrollTop = 0;
    showMore();
  }

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const rising = header.getAttribute("aria-sort") !== "ascending";
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", rising ? "ascending" : "descending");
      all = sorted(all, column, isText[column], rising ? 1 : -1);
      order = `by ${rising ? "rising" : "falling"} ${header.textContent}`;
      update(false);
    }),
  );
  search?.addEventListener("input", () => update(true));
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) showMore();
  });
  block.classList.add("cut");
  update(true);
}

document.querySelectorAll(".table").forEach(makeInteractive);
for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
