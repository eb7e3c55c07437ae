// A scene as a timeline: a row a node, and a vertical line a hyperedge.

function layOutTimeline(scene, context, box, inset) {
  const em = box.em;
  context.font = font(0.78 * em);
  const widest = Math.max(0, ...scene.labels.map(([, text]) => context.measureText(text).width));
  const left = Math.min(widest, 0.25 * box.width) + 1.6 * em;
  const step = Math.min((box.height - 1.9 * em) / Math.max(scene.nodes.length, 1), 1.8 * em);
  const right = Math.max(box.width - inset - 0.6 * em, left + 4 * em);
  const xOf = (share) => left + em + share * (right - left - 2 * em);
  const gap = (right - left) / Math.max(scene.hyperedges.length, 20);
  const radius = Math.max(1.5, Math.min(0.42 * step, 0.36 * gap, 0.3 * em));
  scene.nodes.forEach((_, node) => {
    scene.screen.set([left - 0.5 * em, 0.3 * em + step * (node + 0.5)], 2 * node);
    scene.radii[node] = Math.max(1.5, Math.min(0.42 * step, 0.33 * em));
  });
  scene.grid = { left, right, step, radius, xOf, bottom: 0.3 * em + step * scene.nodes.length };
}

function paintTimeline(scene, context, box) {
  const { left, right, step, xOf, bottom } = scene.grid;
  const [em, yOf] = [box.em, (node) => scene.screen[2 * node + 1]];
  const { hyperedges = [], faint = [], tags = [] } = scene.focus ?? {};
  context.fillStyle = "#eceff3";
  scene.nodes.forEach((_, node) => step > 4 && context.fillRect(left, Math.round(yOf(node)), right - left, 1));
  context.fillStyle = "#f8d7e4";
  for (const [node] of tags) context.fillRect(0, yOf(node) - Math.max(step, 4) / 2, right, Math.max(step, 4));

  [context.font, context.textBaseline, context.textAlign] = [font(0.85 * em), "middle", "center"];
  context.fillStyle = MUTED;
  let free = 0;
  for (const [share, text] of scene.timeline.ticks) {
    const half = context.measureText(text).width / 2;
    const x = Math.max(half, Math.min(xOf(share), right - half));
    if (x - half < free) continue;
    context.fillRect(xOf(share), bottom, 1, 0.3 * em);
    context.fillText(text, x, bottom + 0.9 * em);
    free = x + half + 0.5 * em;
  }
  [context.font, context.textAlign, context.fillStyle] = [font(0.78 * em), "right", INK];
  const [taken, texts] = [[], new Map(scene.labels)];
  for (const node of [...tags.map(([node]) => node), ...texts.keys()]) {
    if (taken.some((y) => Math.abs(y - yOf(node)) < 0.78 * em)) continue;
    taken.push(yOf(node));
    context.fillText(texts.get(node), left - 1.1 * em, yOf(node), left - 1.3 * em);
  }
  scene.nodes.forEach((_, node) => {
    context.fillStyle = scene.palette[scene.shades[node]];
    circle(context, ...scene.pointOf(node), scene.radii[node]);
    context.fill();
  });
  scene.hyperedges.forEach((_, column) => {
    const isStressed = hyperedges.includes(column);
    context.globalAlpha = !scene.focus || isStressed || faint.includes(column) ? 1 : 0.25;
    paintColumn(scene, context, column, isStressed);
  });
  context.globalAlpha = 1;
}

function paintColumn(scene, context, column, isBold) {
  const x = scene.grid.xOf(scene.timeline.columns[column]);
  const ys = Array.from(scene.membersOf(column), (node) => scene.screen[2 * node + 1]);
  const colour = (context.strokeStyle = scene.tints ? MUTED : scene.kindColours[scene.kinds[column]]);
  context.lineWidth = isBold ? 3 : 1.4;
  context.beginPath();
  context.moveTo(x, Math.min(...ys));
  context.lineTo(x, Math.max(...ys));
  context.stroke();
  context.lineWidth = 1.1;
  ys.forEach((y, i) => {
    const row = scene.starts[column] + i;
    context.strokeStyle = scene.tints?.[row] ?? colour;
    context.fillStyle = scene.isNear[row] ? context.strokeStyle : "#fff";
    circle(context, x, y, scene.grid.radius + isBold);
    context.fill();
    context.stroke();
  });
}

function pickInTimeline(scene, x, y) {
  if (!scene.grid || y > scene.grid.bottom) return {};
  const nearest = (values, at) => {
    const distances = Array.from(values, (value) => Math.abs(value - at));
    return [distances.indexOf(Math.min(...distances)), Math.min(...distances)];
  };
  const [node] = nearest(scene.screen.filter((_, i) => i % 2), y);
  const [column, distance] = nearest(Array.from(scene.timeline.columns, scene.grid.xOf), x);
  const members = distance < 5 ? scene.membersOf(column) : [];
  if (Math.min(...members) <= node && node <= Math.max(...members)) return { hyperedge: column };
  return node >= 0 ? { node } : {};
}
