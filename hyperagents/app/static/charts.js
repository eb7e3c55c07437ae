// The widget of several charts.

function renderCharts({ model, el }) {
  el.classList.add("ha-widget");
  const root = element("div", "ha-charts", el);
  const panels = [];

  function update() {
    const charts = unpacked(model.get("charts"));
    while (panels.length < charts.length) {
      const holder = element("div", "ha-chart", root);
      const panel = { holder, canvas: element("canvas", "", holder) };
      panel.canvas.role = "img";
      panel.box = watchBox(holder, () => drawChart(panel.canvas, panel.box, panel.chart));
      panels.push(panel);
    }
    for (const { holder, box } of panels.splice(charts.length)) {
      box.stop();
      holder.remove();
    }
    charts.forEach((chart, i) => {
      const panel = panels[i];
      panel.chart = chart;
      panel.canvas.ariaLabel = [chart.title, ...chart.series.map((s) => s.label)].filter(Boolean).join(". ");
      drawChart(panel.canvas, panel.box, chart);
    });
  }

  model.on("change:charts", update);
  update();
  return () => panels.forEach((panel) => panel.box.stop());
}
