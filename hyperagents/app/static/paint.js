// Paints the nodes and hyperedges of a scene.

const PAIR = 0; // the kind of hyperedge, as in colours.py
const MOST_NAMED_INSIDE = 80;

function paintScene(scene, context, box) {
  context.lineCap = context.lineJoin = "round";
  paintBands(scene, context, box);
  (scene.tints ? paintSources : scene.outlines ? paintOutlines : paintSpokes)(scene, context);
  paintNodes(scene, context, box);
  paintLabels(scene, context, box, scene.labels, { size: 0.82 * box.em, weight: 500, colour: INK, gap: 0 });
  if (scene.focus) paintFocus(scene, context, box);
  paintGhosts(scene.ghosts, context, box);
}

function paintOutlines(scene, context) {
  const groups = [];
  scene.kinds.forEach((kind, hyperedge) => {
    if (kind === PAIR) paintHyperedge(scene, context, hyperedge, 0.55, false);
    else groups.push(hyperedge);
  });
  for (const hyperedge of groups) paintHyperedge(scene, context, hyperedge, 1, false);
}

function paintHyperedge(scene, context, hyperedge, alpha, isBold) {
  const points = scene.pointsOf(hyperedge);
  if (!points.length) return;
  const kind = scene.kinds[hyperedge];
  const width = Math.max(1, (isBold ? 0.09 : 0.035) * scene.unit, isBold * 2);
  context.strokeStyle = context.fillStyle = isBold && kind === PAIR ? INK : scene.kindColours[kind];
  if (scene.outlines && kind !== PAIR && !isBold) {
    const tints = scene.kindTints[kind];
    context.strokeStyle = context.fillStyle = tints[scene.hyperedges[hyperedge] % tints.length];
  }
  context.globalAlpha = alpha;
  context.lineWidth = width;
  if (kind === PAIR || !scene.outlines) {
    const hub = kind === PAIR ? points[0] : scene.hubs.subarray(2 * hyperedge, 2 * hyperedge + 2);
    context.lineWidth = width * (scene.outlines ? 1.7 : 1);
    context.beginPath();
    for (const point of points) {
      context.moveTo(...hub);
      context.lineTo(...point);
    }
    context.stroke();
    if (kind !== PAIR) paintHub(scene, context, hyperedge, 1.5);
  }
  if (kind !== PAIR && (scene.outlines || isBold)) {
    const pad = scene.unit * Math.min(0.52, 0.18 + 0.036 * points.length + 0.03 * (scene.hyperedges[hyperedge] % 3));
    traceOutline(context, points, Math.max(pad, 6));
    context.stroke();
    context.globalAlpha = alpha * (isBold ? 0.22 : 0.09);
    context.fill();
  }
  context.globalAlpha = 1;
}

// Far spokes are faint hairlines, and only the newest are drawn: all would hide the rest.
function paintSpokes(scene, context) {
  const { starts, members, isNear, screen, hubs, kinds } = scene;
  const far = scene.kindColours.map(() => new Path2D());
  const near = scene.kindColours.map(() => new Path2D());
  let farLeft = scene.mostFarSpokes;
  for (let hyperedge = kinds.length - 1; hyperedge >= 0; hyperedge--) {
    const [first, end, kind] = [starts[hyperedge], starts[hyperedge + 1], kinds[hyperedge]];
    const from = kind === PAIR ? screen : hubs;
    const origin = kind === PAIR ? 2 * members[first] : 2 * hyperedge;
    for (let row = first + (kind === PAIR); row < end; row++) {
      const isClose = isNear[row] && (kind !== PAIR || isNear[first]);
      if (!isClose && farLeft-- <= 0) continue;
      const path = (isClose ? near : far)[kind];
      path.moveTo(from[origin], from[origin + 1]);
      path.lineTo(screen[2 * members[row]], screen[2 * members[row] + 1]);
    }
  }
  context.lineCap = "butt";
  const farCount = scene.mostFarSpokes - Math.max(farLeft, 0);
  const strokeAll = (paths, alpha, width) => {
    [context.globalAlpha, context.lineWidth] = [alpha, width];
    paths.forEach((path, kind) => {
      context.strokeStyle = kind === PAIR && alpha === 1 ? MUTED : scene.kindColours[kind];
      context.stroke(path);
    });
  };
  const hairline = 1 / (window.devicePixelRatio || 1);
  const farAlpha = Math.min(0.7, 5 / Math.sqrt(farCount + scene.nodes.length));
  strokeAll(far, farAlpha, farCount < 250 ? Math.max(1, 0.025 * scene.unit) : hairline);
  strokeAll(near, 1, scene.nodes.length > 700 && scene.unit < 25 ? hairline : Math.max(1.6, 0.06 * scene.unit));
  for (let hyperedge = 0; hyperedge < kinds.length; hyperedge++) {
    if (kinds[hyperedge] === PAIR || starts[hyperedge] === starts[hyperedge + 1]) continue;
    context.fillStyle = scene.kindColours[kinds[hyperedge]];
    paintHub(scene, context, hyperedge, 1);
  }
}

// Each membership is a spoke in the colour of its source, a pair's too.
function paintSources(scene, context) {
  const { starts, members, isNear, tints, hubs } = scene;
  const paths = [new Map(), new Map()]; // the far and the near, by colour
  let farLeft = scene.mostFarSpokes;
  for (let hyperedge = scene.kinds.length - 1; hyperedge >= 0; hyperedge--) {
    for (let row = starts[hyperedge]; row < starts[hyperedge + 1]; row++) {
      if (!isNear[row] && farLeft-- <= 0) continue;
      const own = paths[isNear[row]];
      const path = own.get(tints[row]) ?? own.set(tints[row], new Path2D()).get(tints[row]);
      path.moveTo(hubs[2 * hyperedge], hubs[2 * hyperedge + 1]);
      path.lineTo(...scene.pointOf(members[row]));
    }
  }
  const isCrowded = scene.nodes.length > 700;
  paths.forEach((own, isClose) => {
    context.globalAlpha = isClose ? 1 : isCrowded ? 0.3 : 0.65;
    context.lineWidth = isCrowded ? 1 : Math.max(isClose ? 1.8 : 1.2, 0.05 * scene.unit);
    for (const [colour, path] of own) {
      context.strokeStyle = colour;
      context.stroke(path);
    }
  });
}

function paintHub(scene, context, hyperedge, boost) {
  const size = scene.starts[hyperedge + 1] - scene.starts[hyperedge];
  const nearSize = scene.kindGrows[scene.kinds[hyperedge]] ? size : 3;
  const side = boost * Math.max(1.6, 0.14 * scene.unit) * Math.min(Math.sqrt(nearSize), 5);
  const [x, y] = [scene.hubs[2 * hyperedge], scene.hubs[2 * hyperedge + 1]];
  context.fillRect(x - side / 2, y - side / 2, side, side);
}

function paintNodes(scene, context, box) {
  scene.byShade.forEach((nodes, shade) => {
    context.fillStyle = scene.palette[shade];
    for (const node of nodes) paintNode(scene, context, node);
  });
  context.strokeStyle = FOCUS;
  context.lineWidth = 0.12 * box.em;
  for (const node of scene.pinned) {
    const half = scene.radii[node] + 0.25 * box.em;
    context.strokeRect(scene.screen[2 * node] - half, scene.screen[2 * node + 1] - half, 2 * half, 2 * half);
  }
}

function paintNode(scene, context, node) {
  const [x, y, radius] = [scene.screen[2 * node], scene.screen[2 * node + 1], scene.radii[node]];
  if (radius < 1.9) return context.fillRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
  circle(context, x, y, radius);
  context.fill();
  if (radius > 4.5) {
    [context.strokeStyle, context.lineWidth] = ["#fff", 1.2];
    context.stroke();
  }
  const name = scene.nodes.length <= MOST_NAMED_INSIDE ? String((scene.names ?? scene.nodes)[node]) : "";
  if (name && name.length <= 3 && radius > Math.max(7, 3.6 * name.length)) {
    const fill = context.fillStyle;
    [context.textAlign, context.textBaseline] = ["center", "middle"];
    [context.font, context.fillStyle] = [font(Math.min(1.25 * radius, 0.36 * scene.unit), 600), "#fff"];
    context.fillText(name, x, y + 0.5, 1.8 * radius);
    context.fillStyle = fill;
  }
}
