// What lies under the pointer: {node} or {hyperedge}, by place in this scene.

function pick(scene, context, box, x, y) {
  if (scene.timeline) return pickInTimeline(scene, x, y);
  const nearest = (points, reach) => {
    let [best, found] = [0, -1];
    for (let i = 0; 2 * i < points.length; i++) {
      const spare = reach(i) - Math.hypot(points[2 * i] - x, points[2 * i + 1] - y);
      if (spare > best) [best, found] = [spare, i];
    }
    return found;
  };
  const slack = scene.outlines ? 4 : 1;
  const node = nearest(scene.screen, (i) => scene.radii[i] + slack);
  if (node >= 0) return { node };
  const hub = scene.outlines ? -1 : nearest(scene.hubs, (i) => (scene.kinds[i] === PAIR ? 0 : 7));
  if (hub >= 0) return { hyperedge: hub };
  const closeNode = nearest(scene.screen, (i) => scene.radii[i] + 5);
  if (closeNode >= 0) return { node: closeNode };
  let [hyperedge, smallest] = [pickBand(scene, box, x, y), Infinity];
  if (hyperedge !== undefined) return { hyperedge };
  context.save();
  context.resetTransform();
  for (let i = 0; i < scene.kinds.length; i++) {
    const size = scene.starts[i + 1] - scene.starts[i];
    if (!size || size >= smallest || (!scene.outlines && (size > 2 || scene.nodes.length > 700))) continue;
    traceOutline(context, scene.pointsOf(i), size === 2 ? 4 : 0.35 * scene.unit);
    if (context.isPointInPath(x, y)) [hyperedge, smallest] = [i, size];
  }
  context.restore();
  return { hyperedge };
}
