// A vector PDF from the part of SVG that matplotlib writes: paths, their reuse, clips, text and images.
// Text is set in Helvetica and stays editable; what that font lacks is drawn by the browser, at 1,200 dpi.
const HELVETICA_WIDTHS = [ // of the characters from " " to "~", in thousandths of the size
  278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
  556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
  667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556,
  556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
const OPERATORS = { M: "m", L: "l", Q: "c", C: "c", z: "h" };
const WIN_ANSI = { "…": [0x85, 1000], "“": [0x93, 333], "”": [0x94, 333], "−": [0x96, 556], "–": [0x96, 556] };

const blankCanvas = (width, height) =>
  Object.assign(document.createElement("canvas"), { width: Math.ceil(width), height: Math.ceil(height) });
const fixed = (...values) => values.map((value) => (+value).toFixed(4)).join(" ");
const pdfColor = (css) => fixed(...css.match(/[\d.]+/g).slice(0, 3).map((level) => level / 255));

function pdfPath(data) {
  let last;
  return Array.from(data.matchAll(/([MLQCz])([^MLQCz]*)/g), ([, command, text]) => {
    let xy = text.split(/\s+/).filter(Boolean).map(Number);
    if (command === "Q") {
      const [control, end] = [xy.slice(0, 2), xy.slice(2)];
      xy = [...[last, end].flatMap((point) => point.map((value, k) => (value + 2 * control[k]) / 3)), ...end];
    }
    last = xy.slice(-2);
    return `${fixed(...xy)} ${OPERATORS[command]}`;
  }).join("\n");
}

async function pdfFromSvg(svg) {
  const objects = ["<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [3 0 R] /Count 1 >>", "the page"];
  const [content, images, opacities] = [[], [], new Map()];
  const byId = (reference) => svg.getElementById(reference.match(/#([\w-]+)/)[1]);

  async function addStream(entries, bytes) {
    const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"))).blob();
    const head = `<< ${entries} /Filter /FlateDecode /Length ${packed.size} >>\nstream\n`;
    return objects.push(new Blob([head, packed, "\nendstream"]));
  }

  async function drawCanvas(canvas, x, y, width, height) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const entries = `/Subtype /Image /Width ${canvas.width} /Height ${canvas.height} /BitsPerComponent 8 /ColorSpace`;
    const mask = await addStream(`${entries} /DeviceGray`, data.filter((_, k) => k % 4 === 3));
    const id = await addStream(`${entries} /DeviceRGB /SMask ${mask} 0 R`, data.filter((_, k) => k % 4 < 3));
    images.push(`/I${id} ${id} 0 R`);
    content.push(`${fixed(width, 0, 0, -height, x, y + height)} cm /I${id} Do`);
  }

  async function drawText(text, style, x, y) {
    const [size, bold] = [parseFloat(style.fontSize), style.fontWeight === "700"];
    const shift = { middle: 0.5, end: 1 }[style.textAnchor] ?? 0;
    const glyphs = Array.from(text, (letter) => {
      const code = letter.codePointAt(0);
      return WIN_ANSI[letter] ?? ((code < 127 || (code > 160 && code < 256)) && [code, HELVETICA_WIDTHS[code - 32] ?? 556]);
    });
    if (glyphs.every(Boolean)) {
      const width = (size * glyphs.reduce((sum, glyph) => sum + glyph[1], 0)) / 1000;
      const codes = glyphs.map(([code]) => code.toString(16).padStart(2, "0")).join("");
      content.push(`BT /${bold ? "Bold" : "Plain"} ${size} Tf 1 0 0 -1 ${fixed(x - shift * width, y)} Tm <${codes}> Tj ET`);
      return;
    }
    const zoom = 1200 / 72;
    const look = { font: `${bold ? "bold " : ""}${size * zoom}px Helvetica, Arial, sans-serif`, fillStyle: style.fill || "#000" };
    const width = Object.assign(blankCanvas(1, 1).getContext("2d"), look).measureText(text).width / zoom;
    const canvas = blankCanvas(width * zoom + 1, 1.5 * size * zoom);
    Object.assign(canvas.getContext("2d"), look).fillText(text, 0, 1.1 * size * zoom);
    await drawCanvas(canvas, x - shift * width, y - 1.1 * size, width, 1.5 * size);
  }

  async function draw(node, inherited) {
    if (node.localName === "defs") return;
    const style = { ...inherited };
    for (const name of node.style) style[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())] = node.style[name];
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => +node.getAttribute(name));
    content.push("q");
    if (node.hasAttribute("clip-path")) {
      const shape = byId(node.getAttribute("clip-path")).firstElementChild;
      const box = () => `${fixed(...["x", "y", "width", "height"].map((name) => shape.getAttribute(name)))} re`;
      content.push(`${shape.localName === "rect" ? box() : pdfPath(shape.getAttribute("d"))} W n`);
    }
    const matrix = node.transform.baseVal.consolidate()?.matrix;
    if (matrix) content.push(`${fixed(...[..."abcdef"].map((key) => matrix[key]))} cm`);
    const [fills, strokes] = [style.fill !== "none", Boolean(style.stroke) && style.stroke !== "none"];
    const alpha = `/ca ${fixed(style.opacity * style.fillOpacity)} /CA ${fixed(style.opacity * style.strokeOpacity)}`;
    if (!opacities.has(alpha)) opacities.set(alpha, `/A${opacities.size}`);
    content.push(`${opacities.get(alpha)} gs`, fills ? `${pdfColor(style.fill)} rg` : "");

    if (node.localName === "use") {
      content.push(`1 0 0 1 ${fixed(x, y)} cm`);
      await draw(byId(node.href.baseVal), style);
    } else if (node.localName === "text") {
      await drawText(node.textContent, style, x, y);
    } else if (node.localName === "image") {
      const image = Object.assign(new Image(), { src: node.href.baseVal });
      await image.decode();
      const canvas = blankCanvas(image.width, image.height);
      canvas.getContext("2d").drawImage(image, 0, 0);
      await drawCanvas(canvas, x, y, width, height);
    } else if (node.localName === "path") {
      const cap = { round: 1, square: 2 }[style.strokeLinecap] ?? 0;
      const dashes = (style.strokeDasharray?.match(/[\d.]+/g) ?? []).join(" ");
      if (strokes) content.push(`${pdfColor(style.stroke)} RG ${parseFloat(style.strokeWidth)} w ${cap} J 1 j [${dashes}] 0 d`);
      content.push(pdfPath(node.getAttribute("d") ?? ""), fills ? (strokes ? "B" : "f") : strokes ? "S" : "n");
    } else {
      for (const child of node.children) await draw(child, style);
    }
    content.push("Q");
  }

  const { width, height } = svg.viewBox.baseVal;
  content.push(`1 0 0 -1 0 ${fixed(height)} cm`);
  await draw(svg, { fill: "rgb(0, 0, 0)", strokeWidth: 1, opacity: 1, fillOpacity: 1, strokeOpacity: 1 });
  const font = (name) => `<< /Type /Font /Subtype /Type1 /BaseFont /${name} /Encoding /WinAnsiEncoding >>`;
  objects[2] = `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${fixed(width, height)}]
    /Contents ${await addStream("", content.join("\n"))} 0 R /Resources << /XObject << ${images.join(" ")} >>
    /ExtGState << ${Array.from(opacities, ([alpha, name]) => `${name} << ${alpha} >>`).join(" ")} >>
    /Font << /Plain ${font("Helvetica")} /Bold ${font("Helvetica-Bold")} >> >> >>`;

  let file = new Blob(["%PDF-1.4\n"]);
  const places = objects.map((object, k) => {
    const place = `${String(file.size).padStart(10, "0")} 00000 n \n`;
    file = new Blob([file, `${k + 1} 0 obj\n`, object, "\nendobj\n"]);
    return place;
  });
  const index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n${places.join("")}`;
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.size}\n%%EOF\n`;
  return new Blob([file, index, trailer], { type: "application/pdf" });
}
