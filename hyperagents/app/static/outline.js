// The rounded outline of a hyperedge.

function convexHull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const half = (list) => {
    const chain = [];
    for (const point of list) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 1e-6) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return sorted.length < 2 ? sorted : [...half(sorted), ...half(sorted.reverse())];
}

function turn(a, b, c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

// Each side of the hull bows inward, as far as the members allow, so as to enclose few strangers.
function traceOutline(context, points, pad) {
  const hull = convexHull(points);
  const length = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);
  if (hull.length < 2 || length(hull[0], hull[1]) + hull.length < 2.1) {
    return circle(context, ...points[0], pad);
  }
  const sides = hull.map((from, i) => {
    const to = hull[(i + 1) % hull.length];
    return { from, to, length: length(from, to) + 1e-9 };
  });
  // The incentre, for a triangle: bows that aim at it never cross.
  const weights = hull.map((_, i) => (hull.length === 3 ? sides[(i + 1) % 3].length : 1));
  const total = weights.reduce((sum, weight) => sum + weight);
  const centre = [0, 1].map((k) => hull.reduce((sum, p, i) => sum + p[k] * weights[i], 0) / total);
  const inner = points.filter((point) => !hull.includes(point));
  for (const side of sides) {
    const { from, to } = side;
    const depth = (point) => turn(from, to, point) / side.length;
    const middle = [0, 1].map((k) => (from[k] + to[k]) / 2);
    const deepest = (0.4 * side.length) / (length(middle, centre) + 1e-9); // or it would cross its neighbours
    const bow = Math.min(0.9, deepest, ...inner.map((point) => depth(point) / (depth(centre) + 1e-9)));
    side.control = [0, 1].map((k) => middle[k] * (1 - bow) + centre[k] * bow);
    const outward = (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]) - Math.PI / 2;
    [side.leaves, side.arrives] = [outward(from, side.control), outward(side.control, to)];
  }
  const out = (point, angle, distance) => [
    point[0] + distance * Math.cos(angle),
    point[1] + distance * Math.sin(angle),
  ];
  context.beginPath();
  sides.forEach((side, i) => {
    context.arc(...side.from, pad, sides.at(i - 1).arrives, side.leaves);
    const bend = Math.atan2(Math.sin(side.arrives - side.leaves), Math.cos(side.arrives - side.leaves));
    const control = out(side.control, side.leaves + bend / 2, pad / Math.max(0.5, Math.cos(bend / 2)));
    context.quadraticCurveTo(...control, ...out(side.to, side.arrives, pad));
  });
  context.closePath();
}
