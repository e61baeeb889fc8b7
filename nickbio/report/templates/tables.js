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

// From each of the rows' names, in lower case, to the rows that have it.
function indexed(rows, namesOf) {
  const index = new Map();
  rows.forEach((row, place) => {
    for (const name of namesOf(row, place).filter(Boolean).map((text) => text.toLowerCase())) {
      if (!index.has(name)) index.set(name, []);
      index.get(name).push(row);
    }
  });
  return index;
}

// The rows found, each with a rank: 0 if it has the name, 1 if a name starts with the text, and 2 if one holds it.
function lookUp(text, names, aliases) {
  const partly = (term) => [...names.keys()].filter((name) => name.includes(term.toLowerCase()));
  const parts = text.split(/[,;\t]/).map((part) => part.replace(/^[\s"']+|[\s"']+$/g, ""));
  let terms = names.has(text.trim().toLowerCase()) ? [text.trim()] : parts.filter(Boolean);
  // Spaces separate names too, unless some name holds them.
  terms = [...new Set(terms.flatMap((term) => (/\s/.test(term) && !partly(term).length ? term.split(/\s+/) : term)))];

  const [ranks, missing, renamed] = [new Map(), [], []];
  // In a list, KRT1 does not mean KRT10.
  for (const name of terms.length === 1 ? partly(terms[0]) : []) {
    for (const row of names.get(name)) ranks.set(row, name.startsWith(terms[0].toLowerCase()) ? 1 : 2);
  }
  for (const term of terms) {
    const rows = names.get(term.toLowerCase()) ?? aliases.get(term.toLowerCase()) ?? [];
    for (const row of rows) ranks.set(row, 0);
    if (!rows.length) missing.push(term);
    else if (!names.has(term.toLowerCase())) renamed.push(`“${term}” is ${rows[0][0]}`);
  }
  return { terms, ranks, missing, renamed };
}

function makeInteractive(block) {
  const headers = [...block.querySelectorAll("th")];
  const [body, scroller, search] = ["tbody", ".scroll", "input"].map((name) => block.querySelector(name));
  const isText = headers.map((header) => header.classList.contains("text"));
  const further = JSON.parse(block.querySelector("script")?.textContent ?? "[[]]").map((cells) => cells.split?.("|") ?? cells);
  let all = Array.from(body.rows, (row) => Array.from(row.cells, (cell) => cell.textContent));
  all = all.concat(further[0].map((_, row) => further.map((cells) => cells[row])));
  let shown = all;
  copies(block.querySelector(".copy"), () => spreadsheetText(headers.map((header) => header.textContent), shown, isText));
  if (!block.classList.contains("sortable")) return;

  const [status, printedStatus] = block.querySelectorAll(".status");
  const long = all.length > PRINTED_ROWS;
  const otherNames = search?.dataset.names?.split("|");
  const names = indexed(all, (row) => row.filter((_, column) => isText[column]));
  const aliases = indexed(all, (_, place) => otherNames?.[place].split(" ") ?? []);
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
    const { terms, ranks, missing, renamed } = lookUp(search?.value ?? "", names, aliases);
    shown = terms.length ? all.filter((row) => ranks.has(row)) : all;
    if (terms.length && closestFirst) shown.sort((a, b) => ranks.get(a) - ranks.get(b));

    const count = (n) => n.toLocaleString("en");
    let text = long ? `${count(all.length)} rows, ${order}.` : "";
    if (terms.length) {
      const how = closestFirst && terms.length === 1 ? `exact matches first, then ${order}` : order;
      const sought = terms.length > 3 ? `the ${count(terms.length)} names` : quoted(terms);
      text = shown.length ? `${count(shown.length)} of ${count(all.length)} rows match ${sought}, ${how}.` : "";
      if (renamed.length) text += ` ${renamed.join(", ")}.`;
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
  // A field of one line would run a spreadsheet's cells together.
  search?.addEventListener("paste", (event) => {
    const cells = event.clipboardData.getData("text/plain").split(/[\r\n\t]+/).filter(Boolean);
    event.preventDefault();
    document.execCommand("insertText", false, cells.join(", "));
  });
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) showMore();
  });
  block.classList.add("cut");
  update(true);
}

document.querySelectorAll(".table").forEach(makeInteractive);
for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
