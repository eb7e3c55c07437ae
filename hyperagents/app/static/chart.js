// Draws one chart: {title, x, y, series}. An axis is {low, high, label, log, whole, ticks}.

function ticksOf({ low, high, log, whole }, room) {
  const ticks = [];
  if (log) {
    const decades = Math.log10(high / low);
    const stride = Math.max(1, Math.ceil(decades / room));
    const multiples = decades * 3 <= room + 1 ? [1, 2, 5] : [1];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high * 1.001; power++) {
      if (power % stride === 0) ticks.push(...multiples.map((m) => Number(`${m}e${power}`)));
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  }
  const rough = Math.max((high - low) / room, whole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough);
  const first = Math.ceil(low / step);
  for (let n = 0; n <= room && (first + n) * step <= high; n++) ticks.push((first + n) * step);
  return ticks;
}

function tickLabel(value, log) {
  const power = Math.round(Math.log10(value));
  if (log && (power < -2 || power > 3) && Number(`1e${power}`) === value) {
    return "10" + [...String(power)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
  }
  const notation = value >= 1e15 || (value && value < 1e-5) ? "scientific" : "compact";
  if (value >= 1e-5 && value < 1e4) return String(Number(value.toPrecision(8)));
  return value.toLocaleString("en", { notation, maximumSignificantDigits: 7 });
}

function projection({ low, high, log }, from, to) {
  const warp = log ? Math.log : (value) => value;
  const [start, span] = [warp(low), warp(high) - warp(low)];
  return (value) => from + ((warp(value) - start) / span) * (to - from);
}

function drawChart(canvas, box, chart) {
  if (box.width < 50 || box.height < 50) return;
  const context = blank(canvas, box);
  const em = box.em;
  const [top, right, bottom] = [1.7 * em, box.width - em, box.height - (chart.x.label ? 2.4 : 1.5) * em];
  context.font = font(0.85 * em);
  const yTicks = ticksOf(chart.y, Math.max(2, (bottom - top) / (1.5 * em))).filter((y) => y >= 0);
  const widths = yTicks.map((tick) => context.measureText(tickLabel(tick, chart.y.log)).width);
  const left = Math.max(1.7 * em, ...widths) + (chart.y.label ? 1.7 : 0.6) * em;
  const [x, y] = [projection(chart.x, left, right), projection(chart.y, bottom, top)];

  context.textBaseline = "middle";
  const rule = (x0, y0, width, height, label, labelX, labelY, align) => {
    context.fillStyle = "#e8ebef";
    context.fillRect(Math.round(x0), Math.round(y0), width, height);
    context.fillStyle = MUTED;
    context.textAlign = align;
    const overhang = align === "center" ? context.measureText(label).width / 2 : 0;
    context.fillText(label, Math.min(labelX, box.width - overhang), labelY);
  };
  for (const tick of yTicks) {
    const label = tickLabel(tick, chart.y.log);
    rule(left, y(tick), right - left, 1, label, left - 0.4 * em, y(tick), "right");
  }
  const room = Math.max(2, (right - left) / ((chart.x.log ? 2.4 : 3.4) * em));
  let free = 0;
  for (const [tick, label] of chart.x.ticks ?? ticksOf(chart.x, room).map((t) => [t, tickLabel(t, chart.x.log)])) {
    const half = context.measureText(label).width / 2;
    if (Math.min(x(tick), box.width - half) - half < free) continue;
    rule(x(tick), top, 1, bottom - top, label, x(tick), bottom + 0.8 * em, "center");
    free = x(tick) + half + 0.4 * em;
  }
  drawAxisLabels(context, chart, (left + right) / 2, (top + bottom) / 2, box);

  context.save();
  context.beginPath();
  context.rect(left - 4, top - 4, right - left + 8, bottom - top + 8);
  context.clip();
  for (const series of chart.series) drawSeries(context, series, x, y, bottom, em);
  context.restore();

  context.textAlign = "left";
  context.fillStyle = INK;
  context.font = font(em, 600);
  context.fillText(chart.title, 2, 0.8 * em, box.width - 4);
  const titleEnd = context.measureText(chart.title).width + em;
  drawKey(context, chart.series.filter((series) => series.label), titleEnd, { left, right, top, bottom }, em, chart.rises);
}

function drawAxisLabels(context, { x, y }, centre, middle, box) {
  [context.textAlign, context.fillStyle] = ["center", MUTED];
  context.fillText(x.label ?? "", centre, box.height - 0.6 * box.em);
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText(y.label ?? "", -middle, 0.6 * box.em, 2 * middle - 3 * box.em);
  context.restore();
}

function drawSeries(context, series, x, y, bottom, em) {
  const [xs, ys] = [series.x, series.y];
  context.fillStyle = context.strokeStyle = series.colour;
  if (series.kind === "ticks") {
    const base = bottom - series.lane * 0.6 * em;
    for (const time of xs) context.fillRect(x(time) - 0.5, base, 1, -0.55 * em);
  } else if (series.kind === "points" || series.kind === "squares") {
    xs.forEach((value, i) => drawMark(context, series.kind, x(value), y(ys[i]), em));
  } else {
    context.lineWidth = em / (xs.length > 200 ? 14 : 8);
    context.lineJoin = "bevel";
    context.setLineDash(series.kind === "dashes" ? [em / 3, em / 4] : []);
    context.beginPath();
    xs.forEach((value, i) => context.lineTo(x(value), y(ys[i])));
    context.stroke();
  }
}

function drawMark(context, kind, x, y, em) {
  if (kind === "points") {
    circle(context, x, y, 0.24 * em);
    context.fill();
  } else if (kind === "squares") {
    context.fillRect(x - 0.21 * em, y - 0.21 * em, 0.42 * em, 0.42 * em);
  } else {
    const pieces = kind === "dashes" ? [[-0.5, 0.35], [0.1, 0.35]] : [[-0.5, 0.95]];
    for (const [from, length] of pieces) context.fillRect(x + from * em, y - 1, length * em, 2);
  }
}

// The key runs beside the title if it fits, and otherwise down an empty corner of the plot.
function drawKey(context, entries, titleEnd, plot, em, rises) {
  const { left, right, top, bottom } = plot;
  context.font = font(0.85 * em);
  const widths = entries.map(({ label }) => context.measureText(label).width + 1.8 * em);
  const total = widths.reduce((sum, width) => sum + width, 0);
  const inline = titleEnd + total <= right + 1.4 * em;
  if (!inline && entries.length > 1 && entries.length * 1.1 * em > 0.4 * (bottom - top)) {
    return drawKey(context, entries.slice(0, 1), titleEnd, plot, em, rises);
  }
  let x = inline ? right + 1.4 * em - total : left + 0.2 * em;
  let y = inline ? 0.8 * em : rises ? top + 0.6 * em : bottom - (1.1 * entries.length - 0.5) * em;
  entries.forEach(({ label, kind, colour }, i) => {
    context.fillStyle = "#ffffffcc";
    context.fillRect(x, y - 0.55 * em, widths[i] - 0.5 * em, 1.1 * em);
    context.fillStyle = colour;
    drawMark(context, kind, x + 0.5 * em, y, em);
    context.fillStyle = INK;
    context.fillText(label, x + 1.2 * em, y);
    if (inline) x += widths[i];
    else y += 1.1 * em;
  });
}
