// What has gone lingers for a moment: a ring for a node, a dashed line for a membership.

const GHOST_MS = 900;

function ghostsOf(scene, before) {
  const since = performance.now();
  const ghosts = before?.ghosts.filter((ghost) => since - ghost.since < GHOST_MS) ?? [];
  if (!before?.unit || !scene.showsDepartures || before.kinds.length > MOST_ANIMATED) return ghosts;
  const ids = new Set(scene.nodes);
  before.nodes.forEach((id, node) => {
    if (!ids.has(id)) ghosts.push({ since, at: before.pointOf(node), radius: before.radii[node] });
  });
  const placeOf = new Map(Array.from(scene.hyperedges, (id, place) => [id, place]));
  before.hyperedges.forEach((id, place) => {
    const members = placeOf.has(id) ? scene.membersOf(placeOf.get(id)) : [];
    const staying = new Set(members.map((node) => scene.nodes[node]));
    const from = [before.hubs[2 * place], before.hubs[2 * place + 1]];
    for (const node of before.membersOf(place)) {
      if (!staying.has(before.nodes[node])) ghosts.push({ since, at: before.pointOf(node), from });
    }
  });
  return ghosts;
}

function paintGhosts(ghosts, context, box) {
  context.strokeStyle = FOCUS;
  context.lineWidth = 0.14 * box.em;
  for (const { since, at, from, radius } of ghosts) {
    const age = Math.min(1, (performance.now() - since) / GHOST_MS);
    context.globalAlpha = 1 - age;
    context.setLineDash(from ? [0.3 * box.em, 0.4 * box.em] : []);
    if (from) {
      context.beginPath();
      context.moveTo(...from);
      context.lineTo(...at);
    } else circle(context, ...at, radius + age * box.em);
    context.stroke();
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
}
