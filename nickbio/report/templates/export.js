// Taking things off the page: figures as files, and text to the clipboard.
const PNG_DPI = 600;

const svgBytes = (image) => Uint8Array.from(atob(image.src.split(",")[1]), (letter) => letter.charCodeAt(0));
const svgOf = (image) => new DOMParser().parseFromString(new TextDecoder().decode(svgBytes(image)), "image/svg+xml").documentElement;

const FIGURE_FILES = {
  svg: (image) => new Blob([svgBytes(image)], { type: "image/svg+xml" }),
  png: (image) => {
    const { width, height } = svgOf(image).viewBox.baseVal;
    const size = { width: Math.ceil((width * PNG_DPI) / 72), height: Math.ceil((height * PNG_DPI) / 72) };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  },
};

for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", async () => {
    const [figure, suffix] = [button.closest("figure"), button.textContent.toLowerCase()];
    const href = URL.createObjectURL(await FIGURE_FILES[suffix](figure.querySelector("img")));
    Object.assign(document.createElement("a"), { href, download: `${figure.dataset.name}.${suffix}` }).click();
  });
}

// A spreadsheet runs a cell that starts like a formula, unless it is one number or an apostrophe marks it as text.
function spreadsheetCell(cell, isText) {
  if (/^[+-][\d.,]+(e[+-]?\d+)?%?$/.test(cell)) return cell;
  // A range needs no apostrophe, once it has true minus signs and no plus signs.
  const text = (isText ? cell : cell.replace(/(^|[ (])\+/g, "$1").replace(/(^|[ (])-/g, "$1−")).replace(/\s/g, " ");
  return /^ *[=+\-@"]/.test(text) ? `'${text}` : text;
}

function spreadsheetText(header, rows, isText) {
  const lines = rows.map((row) => row.map((cell, column) => spreadsheetCell(cell, isText[column])));
  return [header.map((cell) => spreadsheetCell(cell, true)), ...lines].map((cells) => cells.join("\t")).join("\n");
}

function copies(button, text) {
  const label = button?.textContent;
  button?.addEventListener("click", () => {
    // Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text());
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "Select the text to copy it";
    document.removeEventListener("copy", fill);
    setTimeout(() => (button.textContent = label), 2000);
  });
}

copies(document.querySelector("#methods .copy"), () =>
  Array.from(document.querySelectorAll("#methods blockquote p, .references li"), (part) => part.textContent).join("\n\n"),
);
