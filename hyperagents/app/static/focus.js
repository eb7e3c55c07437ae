// Veils the picture, and paints what is explained or inspected on top, with rings and labels.

function paintFocus(scene, context, box) {
  const { hyperedges, faint, nodes, tags } = scene.focus;
  context.fillStyle = "#ffffffb0";
  context.fillRect(0, 0, box.width, box.height);
  for (const hyperedge of faint) paintHyperedge(scene, context, hyperedge, 0.75, false);
  for (const hyperedge of hyperedges) paintHyperedge(scene, context, hyperedge, 1, true);
  for (const node of nodes) {
    context.fillStyle = scene.palette[scene.shades[node]];
    paintNode(scene, context, node);
  }
  const taken = [];
  for (const [node, text] of tags) {
    const [x, y] = scene.pointOf(node);
    const ring = scene.radii[node] + 0.25 * box.em;
    [context.strokeStyle, context.lineWidth] = [FOCUS, 0.18 * box.em];
    circle(context, x, y, ring);
    context.stroke();
    if (!text) continue;
    [context.font, context.textAlign, context.textBaseline] = [font(box.em, 700), "center", "middle"];
    [context.strokeStyle, context.fillStyle, context.lineWidth] = ["#fff", FOCUS, 0.3 * box.em];
    const half = context.measureText(text).width / 2 + 2;
    const middle = Math.max(half, Math.min(x, box.width - half));
    const isFree = (top) =>
      top > 0.6 * box.em &&
      taken.every(([a, b, reach]) => Math.abs(a - middle) > half + reach || Math.abs(b - top) > box.em);
    const above = y - ring - 0.7 * box.em;
    const below = y + ring + 0.8 * box.em;
    const place = [middle, [above, below, below + 1.1 * box.em].find(isFree) ?? above];
    taken.push([...place, half]);
    context.strokeText(text, ...place);
    context.fillText(text, ...place);
  }
}
