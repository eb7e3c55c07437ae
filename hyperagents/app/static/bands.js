// The outlines that the largest and the newest hyperedges keep in a large picture.

function bandPad(scene, box) {
  return Math.max(0.24 * box.em, 0.2 * scene.unit);
}

// A band is painted twice, wide in its colour and then a little narrower in a pale tint.
function paintBands(scene, context, box) {
  const pad = bandPad(scene, box);
  for (const { colour, links } of scene.bands) {
    for (const [paint, reach] of [[colour, pad + 1.4], [paleOf(colour), pad]]) {
      context.strokeStyle = context.fillStyle = paint;
      context.lineWidth = 1.3 * reach;
      for (let i = 0; i < links.length; i += 2) {
        context.beginPath();
        context.moveTo(...scene.pointOf(links[i]));
        context.lineTo(...scene.pointOf(links[i + 1]));
        context.stroke();
        circle(context, ...scene.pointOf(links[i]), scene.radii[links[i]] + reach);
        context.fill();
      }
    }
  }
}

function paleOf(colour) {
  const channels = [1, 3, 5].map((at) => 255 - 0.24 * (255 - parseInt(colour.slice(at, at + 2), 16)));
  return `rgb(${channels})`;
}

function pickBand(scene, box, x, y) {
  const isNear = (links, i) => {
    const [[x0, y0], [x1, y1]] = [scene.pointOf(links[i]), scene.pointOf(links[i + 1])];
    const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
    const share = Math.max(0, Math.min(1, along));
    return Math.hypot(x0 + share * (x1 - x0) - x, y0 + share * (y1 - y0) - y) < bandPad(scene, box);
  };
  return scene.bands.findLast(({ links }) => links.some((_, i) => i % 2 === 0 && isNear(links, i)))?.hyperedge;
}
