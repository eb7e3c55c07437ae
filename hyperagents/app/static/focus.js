// Veils the picture, and paints what is explained or inspected on top, with rings and labels.

const MOST_HIGHLIGHTED = 300; // of a node's hyperedges

// What an explanation stresses, or else what is selected, by places in the scene
function focusOf(scene) {
  if (scene.stress) return scene.stress;
  const { node, hyperedge } = scene.selected ?? {};
  const [place, focus] = [scene.nodes.indexOf(node), { tags: [], hyperedges: [], faint: [] }];
  if (place >= 0) {
    focus.tags.push([place, ""]);
    focus.faint = scene.hyperedgeOf.filter((_, row) => scene.nodeOf[row] === place).slice(-MOST_HIGHLIGHTED);
  }
  if (hyperedge !== undefined) scene.hyperedges.forEach((id, at) => id === hyperedge && focus.hyperedges.push(at));
  return place >= 0 || focus.hyperedges.length ? focus : null;
}

function paintFocus(scene, context, box) {
  const { hyperedges, faint, tags } = scene.focus;
  context.fillStyle = "#ffffffb0";
  context.fillRect(0, 0, box.width, box.height);
  for (const hyperedge of faint) paintHyperedge(scene, context, hyperedge, 0.75, false);
  for (const hyperedge of hyperedges) paintHyperedge(scene, context, hyperedge, 1, true);
  const members = [...faint, ...hyperedges].flatMap((hyperedge) => [...scene.membersOf(hyperedge)]);
  for (const node of new Set([...members, ...tags.map(([node]) => node)])) {
    context.fillStyle = scene.palette[scene.shades[node]];
    paintNode(scene, context, node);
  }
  [context.strokeStyle, context.lineWidth] = [FOCUS, 0.18 * box.em];
  for (const [node] of tags) {
    circle(context, ...scene.pointOf(node), scene.radii[node] + 0.25 * box.em);
    context.stroke();
  }
  paintLabels(scene, context, box, tags, { size: box.em, weight: 700, colour: FOCUS, gap: 0.25 * box.em });
}
