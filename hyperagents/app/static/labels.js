// The legend, and the names in the picture. Text is only ever set as text.

const AREA_A_LABEL = 140; // in squares of the text's size, so that names don't hide the picture

function showLegend(legend, entries) {
  legend.replaceChildren();
  for (const { shape, colours, before, label } of entries) {
    const entry = element("span", "ha-key", legend, before ?? "");
    const swatch = element("i", `ha-${shape}`, entry);
    swatch.style.color = colours[0];
    if (colours.length > 1) swatch.style.background = `linear-gradient(to right, ${colours})`;
    entry.append(label);
  }
}

// Each goes above its node or else below. One that would cover an earlier one is left out.
function paintLabels(scene, context, box, labels, { size, weight, colour, gap }) {
  [context.font, context.textAlign, context.textBaseline] = [font(size, weight), "center", "middle"];
  [context.strokeStyle, context.fillStyle, context.lineWidth] = ["#fff", colour, 0.3 * size];
  const taken = [];
  for (const [node, text] of labels) {
    const [[x, y], reach] = [scene.pointOf(node), scene.radii[node] + gap + 0.7 * size];
    if (!gap && taken.length * AREA_A_LABEL * size ** 2 > box.width * box.height) break;
    if (!text || x < 0 || x > box.width) continue;
    const half = context.measureText(text).width / 2 + 2;
    const middle = Math.max(half, Math.min(x, box.width - half));
    const isFree = (top) =>
      top > 0.6 * size && taken.every(([a, b, width]) => Math.abs(a - middle) > half + width || Math.abs(b - top) > size);
    const top = [y - reach, y + reach, ...(gap ? [y + reach + 1.1 * size] : [])].find(isFree);
    if (top === undefined) continue;
    taken.push([middle, top, half]);
    context.strokeText(text, middle, top);
    context.fillText(text, middle, top);
  }
}

function hoverText(scene, { node, hyperedge }) {
  const count = (number) => number.toLocaleString("en");
  if (node !== undefined) {
    return `${scene.names?.[node] ?? `Node ${scene.nodes[node]}`}: degree ${count(scene.degrees[node])}`;
  }
  if (hyperedge === undefined) return "";
  const name = scene.hyperedgeNames?.[hyperedge] ?? scene.hyperedges[hyperedge];
  return `Hyperedge ${name}: size ${count(scene.sizes[hyperedge])}`;
}
